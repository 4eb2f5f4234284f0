package dev.tilework.internal.cpu.jit;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * Writes loops over memory segments. Each class is for one kind of segment in each place, such as native memory or a
 * {@code float[]}: the JIT iterations an access into a single instruction only where it has seen no other kind.
 */
public final class LoopCode {
    public static final int KINDS = 8;

    /**
     * A thread that never runs, so a segment that it may access is not confined. It is public for the generated
     * classes.
     */
    public static final Thread STRANGER = Thread.ofVirtual().unstarted(() -> {});

    private static final Class<?> NATIVE = MemorySegment.NULL.getClass();

    /** The segment class of each kind. The last kind covers all others, such as mapped files and confined memory. */
    private static final List<Class<?>> CLASSES = List.of(
            NATIVE,
            MemorySegment.ofArray(new long[0]).getClass(),
            MemorySegment.ofArray(new float[0]).getClass(),
            MemorySegment.ofArray(new int[0]).getClass(),
            MemorySegment.ofArray(new byte[0]).getClass(),
            MemorySegment.ofArray(new short[0]).getClass(),
            MemorySegment.ofArray(new double[0]).getClass(),
            MemorySegment.class);

    private static final ClassDesc SEGMENT = ClassDesc.of(MemorySegment.class.getName());
    private static final ClassDesc LAYOUT = ClassDesc.of(ValueLayout.class.getName());

    private static final MethodTypeDesc COPY =
            MethodTypeDesc.of(CD_void, SEGMENT, LAYOUT, CD_long, SEGMENT, LAYOUT, CD_long, CD_long);

    private LoopCode() {}

    public static int kindOf(MemorySegment memory) {
        if (memory.getClass() == NATIVE) {
            return memory.isAccessibleBy(STRANGER) ? 0 : KINDS - 1;
        }
        int kind = 1;
        while (kind < KINDS - 1 && CLASSES.get(kind) != memory.getClass()) {
            kind++;
        }
        return kind;
    }

    /** Implements an interface of one void method, by a class that the JVM unloads when nothing holds it. */
    public static <T> T define(Class<T> type, Consumer<CodeBuilder> body) {
        Method method = type.getMethods()[0];
        MethodTypeDesc signature = MethodTypeDesc.ofDescriptor(
                MethodType.methodType(void.class, method.getParameterTypes()).descriptorString());
        ClassDesc name = ClassDesc.of(LoopCode.class.getPackageName(), type.getSimpleName());
        byte[] bytes = ClassFile.of().build(name, built -> {
            built.withInterfaceSymbols(ClassDesc.of(type.getName()));
            built.withMethodBody(method.getName(), signature, ACC_PUBLIC, body.andThen(CodeBuilder::return_));
            built.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> {
                code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_();
            });
        });
        try {
            MethodHandles.Lookup loop = MethodHandles.lookup().defineHiddenClassWithClassData(bytes, CLASSES, true);
            return type.cast(loop.lookupClass().getConstructor().newInstance());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("could not define a " + type.getName(), e);
        }
    }

    /** Pops a value into a new local, and returns that. */
    public static int keep(CodeBuilder code, TypeKind kind) {
        int local = code.allocateLocal(kind);
        code.storeLocal(kind, local);
        return local;
    }

    /**
     * Pops a segment into a new local. Two checks that cannot fail show the JIT its class, and that no thread owns it. In a
     * program that also has confined memory, the JIT would otherwise compile the loop up to eight times, for each answer.
     */
    public static int keepSegment(CodeBuilder code, int kind) {
        int segment = keep(code, TypeKind.REFERENCE);
        if (kind < KINDS - 1) {
            code.aload(segment).invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class));
            code.ldc(DynamicConstantDesc.ofNamed(BSM_CLASS_DATA_AT, DEFAULT_NAME, CD_Class, kind));
            code.ifThen(Opcode.IF_ACMPNE, never -> never.aconst_null().athrow());
            ClassDesc thread = ClassDesc.of(Thread.class.getName());
            code.aload(segment).getstatic(ClassDesc.of(LoopCode.class.getName()), "STRANGER", thread);
            code.invokeinterface(SEGMENT, "isAccessibleBy", MethodTypeDesc.of(CD_boolean, thread));
            code.ifThen(Opcode.IFEQ, never -> never.aconst_null().athrow());
        }
        return segment;
    }

    /** Counts a new local, which the body is given, from 0 to {@code count}. {@code step} pushes what to add. */
    public static void repeat(CodeBuilder code, int count, Runnable step, IntConsumer body) {
        int index = keep(code.iconst_0(), TypeKind.INT);
        Label end = code.newLabel();
        Label start = code.newBoundLabel();
        code.iload(index).iload(count).if_icmpge(end);
        body.accept(index);
        step.run();
        code.iload(index).iadd().istore(index).goto_(start).labelBinding(end);
    }

    /** Replaces a segment by a slice of it. */
    static void slice(CodeBuilder code, int segment, Runnable start, long bytes) {
        code.aload(segment);
        start.run();
        code.loadConstant(bytes).invokeinterface(SEGMENT, "asSlice", MethodTypeDesc.of(SEGMENT, CD_long, CD_long));
        code.astore(segment);
    }

    public static void load(CodeBuilder code, int segment, TypeKind kind, Runnable position) {
        ClassDesc layout = pushPlace(code, segment, kind, position);
        code.invokeinterface(SEGMENT, "get", MethodTypeDesc.of(kind.upperBound(), layout, CD_long));
    }

    public static void store(CodeBuilder code, int segment, TypeKind kind, Runnable position, Runnable value) {
        ClassDesc layout = pushPlace(code, segment, kind, position);
        value.run();
        code.invokeinterface(SEGMENT, "set", MethodTypeDesc.of(CD_void, layout, CD_long, kind.upperBound()));
    }

    /**
     * Uses the overload with layouts, which goes straight to the JVM's copy. The one without has a loop of its own for
     * short runs.
     */
    public static void copy(CodeBuilder code, int source, Runnable from, int target, Runnable to, Runnable bytes) {
        pushPlace(code, source, TypeKind.BYTE, from);
        pushPlace(code, target, TypeKind.BYTE, to);
        bytes.run();
        code.invokestatic(SEGMENT, "copy", COPY, true);
    }

    private static ClassDesc pushPlace(CodeBuilder code, int segment, TypeKind kind, Runnable position) {
        String name = kind.name();
        ClassDesc layout =
                LAYOUT.nested("Of" + name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT));
        code.aload(segment).getstatic(LAYOUT, "JAVA_" + name + (kind == TypeKind.BYTE ? "" : "_UNALIGNED"), layout);
        position.run();
        return layout;
    }

    /** The integers of 1, 2, 4 or 8 bytes. */
    public static TypeKind word(int bytes) {
        return bytes == 1 ? TypeKind.BYTE : bytes == 2 ? TypeKind.SHORT : bytes == 4 ? TypeKind.INT : TypeKind.LONG;
    }
}
