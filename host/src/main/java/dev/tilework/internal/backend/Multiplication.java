package dev.tilework.internal.backend;

import dev.tilework.internal.move.Product;
import java.util.function.BiConsumer;

/** A product that is ready to run. It has no tiling of ours: the routine cuts the matrices by itself. */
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
