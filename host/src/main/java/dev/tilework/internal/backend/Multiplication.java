package dev.tilework.internal.backend;

import dev.tilework.internal.move.Product;
import java.util.function.BiConsumer;

/** A matrix product that is ready to run. The routine tiles the matrices itself, so the plan has nothing to choose. */
public record Multiplication(Product product, String routine, BiConsumer<Product, Operands> multiply)
        implements Executable, Tiling {
    @Override
    public Plan<Multiplication> plan() {
        return new Plan<>(Template.PRODUCT, this, 1, 1, 0);
    }

    @Override
    public void run(Operands operands) {
        multiply.accept(product, operands);
    }

    @Override
    public String toString() {
        return product.rows() + " by " + product.depth() + " by " + product.columns();
    }
}
