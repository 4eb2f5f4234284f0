package dev.tilework.internal.graph;

import dev.tilework.Device;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.op.DataDependent;
import dev.tilework.internal.op.Elementwise;
import dev.tilework.internal.op.Operation;
import dev.tilework.internal.op.Transform;
import dev.tilework.internal.runtime.Engine;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.Held;
import dev.tilework.internal.runtime.OutputRules;
import java.util.ArrayList;
import java.util.List;

/** An engine that runs nothing. Its tensors have specs and views but no memory, and it records the ops that are made on them. */
final class Tracer extends Engine {
    private final List<Trace.RecordedOp> ops = new ArrayList<>();
    private final List<Trace.Operand> operands = new ArrayList<>();
    private final List<Work> works = new ArrayList<>();

    /** The call that is being traced, or null while a node is being added or the run's tensors are made. */
    private Call current;

    /** What the ops so far amount to. */
    Call.Effect effect = Call.Effect.VIEW;

    Tracer() {
        super(Internals.access().engine(Device.cpu()).backend());
    }

    /** The views are those of the run's inputs and, if there are more, of its outputs. Outputs that are left out are dense. */
    static Trace trace(Dataflow flow, List<View> views) {
        Tracer tracer = new Tracer();
        List<Tensor> tensors = new ArrayList<>();
        views.forEach(view -> tensors.add(tracer.tensor(view)));
        Tensor[] nodes = flow.startingWith(tensors);
        Value[] values = new Value[nodes.length];
        flow.calls().forEach(call -> call.naming(() -> tracer.add(flow, call, nodes, values)));
        Handle[] outputs = new Handle[flow.outputs().length];
        for (int i = 0, tensor = flow.inputs().length; i < outputs.length; i++, tensor++) {
            Handle result = handleOf(nodes[flow.outputs()[i]]);
            tracer.current = null;
            if (tensor == tensors.size()) {
                tensors.add(tracer.tensor(View.dense(result.spec())));
            }
            outputs[i] = handleOf(tensors.get(tensor));
            // The copy checks this too, but its error would not say which output it is.
            OutputRules.checkForm("run", result.spec(), outputs, i);
            // A view that is read here may first store one of its sources.
            tracer.current = flow.makers().get(flow.outputs()[i]);
            tracer.runInto(Elementwise.copy("run", result.spec()), new Handle[] {result}, outputs[i]);
        }
        List<Value> given = tensors.stream().map(Tracer::valueOf).toList();
        return new Trace(tracer.ops, tracer.operands, tracer.works, nodes, values, given);
    }

    private void add(Dataflow flow, Call call, Tensor[] nodes, Value[] values) {
        current = call;
        List<Tensor> inputs = call.operandsIn(nodes);
        if (call.results().getFirst().type().bits() < Byte.SIZE) {
            // Strided rows of an odd length could not be packed in pairs.
            inputs.replaceAll(input -> viewOf(input).isDerived() ? input : input.contiguous());
        }
        int node = call.first();
        for (Tensor result : call.body().apply(inputs)) {
            boolean isStored = !call.givesViews() && result.isContiguous();
            boolean copies = !isStored
                    && (viewOf(result).isDerived()
                            ? !flow.fuses()
                            : flow.copied().get(node));
            nodes[node] = copies ? result.copy() : result;
            values[node] = isStored || copies ? valueOf(nodes[node]) : null;
            node++;
        }
    }

    void note(Call.Effect other) {
        effect = other.compareTo(effect) > 0 ? other : effect;
    }

    /** A tensor with this view of a new value. */
    Tensor tensor(View view) {
        return Internals.access().tensor(Device.cpu(), handle(view));
    }

    private Handle handle(View view) {
        Value value = new Value(operands.size(), view, current);
        number(value, 0);
        return Handle.borrow(this, value, view);
    }

    private int number(Value value, long offset) {
        operands.add(new Trace.Operand(value, offset));
        works.add(null);
        return operands.size() - 1;
    }

    static Handle handleOf(Tensor tensor) {
        return Internals.access().handle(tensor);
    }

    static View viewOf(Tensor tensor) {
        return handleOf(tensor).view();
    }

    private static Value valueOf(Tensor tensor) {
        return (Value) handleOf(tensor).storage().buffer();
    }

    @Override
    public boolean hasValues() {
        return false;
    }

    @Override
    public Handle allocate(Spec spec) {
        return handle(View.dense(spec));
    }

    @Override
    protected void launch(Operation operation, Held held) {
        View[] views = held.views();
        Operands given = held.operands(RunArguments.NONE);
        int[] numbers = new int[given.buffers().length];
        List<Value> results = new ArrayList<>(1);
        Call.Effect own = Call.Effect.MOVE;
        int firstResult = views.length - operation.results().size();
        boolean halves = false;
        boolean known = true;
        for (int i = 0; i < numbers.length; i++) {
            Value value = (Value) given.buffers()[i];
            if (i >= firstResult && i < views.length) {
                numbers[i] = value.number();
                results.add(value);
            } else if (i < firstResult && operation instanceof Transform && !views[i].isDerived()) {
                numbers[i] = value.number();
            } else {
                // Its offset cannot be folded into a strided region's, so it gets a number of its own.
                numbers[i] = number(value, given.offsets()[i]);
                given.offsets()[i] = 0;
                own = operation instanceof DataDependent ? Call.Effect.UNKNOWN : Call.Effect.COMPUTE;
            }
            halves |= value.bits() < Byte.SIZE;
            known &= value.size() != Shapes.OPEN;
        }
        note(own);
        ops.add(new Trace.RecordedOp(operation, views, numbers, given.offsets(), results));
        // A node that is being added needs no work, but only its regions show whether it would split a byte.
        if (current != null || (halves && known && own == Call.Effect.MOVE)) {
            List<Work> parts = ops.getLast().work(views);
            for (int i = 0; i < parts.size(); i++) {
                works.set(results.get(i).number(), parts.get(i));
            }
        }
    }
}
