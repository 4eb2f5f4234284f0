package dev.tilework.internal.jvm;

import static java.lang.invoke.MethodHandles.catchException;
import static java.lang.invoke.MethodHandles.empty;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * Gives native memory back after a server has dropped our class loader. Any code or object of ours would keep that loader, so the
 * cleaner's thread and all that it holds are built from the JDK's own classes, by method handles.
 */
public final class Unloading {
    /**
     * Whether our class loader can be dropped. It cannot on the class path or the module path, and this class then does
     * nothing.
     */
    public static final boolean POSSIBLE = isDroppable(Unloading.class.getClassLoader());

    /** The actions to run when the loader is dropped, from the newest to the oldest. */
    private static final SequencedMap<Object, MethodHandle> DUTIES = new LinkedHashMap<>();

    private Unloading() {}

    private static boolean isDroppable(ClassLoader own) {
        for (ClassLoader lasting = ClassLoader.getSystemClassLoader(); lasting != null; lasting = lasting.getParent()) {
            if (lasting.equals(own)) {
                return false;
            }
        }
        return own != null;
    }

    /**
     * Registers an action for when the loader is dropped. It takes and returns nothing. Neither it nor the key may
     * refer to our classes, or the loader would stay alive.
     */
    public static void owe(Object key, MethodHandle duty) {
        synchronized (DUTIES) {
            DUTIES.put(key, duty);
        }
    }

    public static void settle(Object key) {
        if (POSSIBLE) {
            synchronized (DUTIES) {
                DUTIES.remove(key);
            }
        }
    }

    /** A public method of a JDK class. */
    static MethodHandle method(Class<?> owner, String name, Class<?>... parameters) {
        try {
            return MethodHandles.publicLookup().unreflect(owner.getMethod(name, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    /**
     * The cleaner thread's loop. It runs each watch that arrives in the queue. When the loader's own reference arrives,
     * the cast to {@code Runnable} fails, which ends the loop and runs the duties.
     */
    static Runnable serve(ReferenceQueue<Object> queue) {
        MethodHandle nothing = empty(methodType(void.class));
        synchronized (DUTIES) {
            DUTIES.putFirst(
                    new PhantomReference<Object>(Unloading.class.getClassLoader(), queue),
                    Machine.trimming().orElse(nothing));
        }
        MethodHandle runNext = MethodHandles.filterReturnValue(
                method(ReferenceQueue.class, "remove").bindTo(queue),
                method(Runnable.class, "run").asType(methodType(void.class, Reference.class)));
        MethodHandle runWatches = MethodHandles.whileLoop(
                null, MethodHandles.constant(boolean.class, true), ignoring(InterruptedException.class, runNext));
        MethodHandle runDuties = MethodHandles.iteratedLoop(
                        null, null, ignoring(Throwable.class, MethodHandles.exactInvoker(methodType(void.class))))
                .bindTo(DUTIES.reversed().values());
        return MethodHandleProxies.asInterfaceInstance(
                Runnable.class, MethodHandles.foldArguments(runDuties, ignoring(ClassCastException.class, runWatches)));
    }

    private static MethodHandle ignoring(Class<? extends Throwable> failure, MethodHandle action) {
        return catchException(action, failure, empty(methodType(void.class, failure)));
    }
}
