package dev.tilework.cuda;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A call travels one way: the API, the fold, a planner, a backend. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.tilework");

    /** Each layer may use only those before it. */
    private static final List<String> LAYERS = List.of(
            "internal.jvm",
            "internal.number",
            "internal.layout",
            "internal.file",
            "internal.image",
            "internal.move",
            "internal.backend",
            "internal.op",
            "internal.ascend",
            "internal.gpu.common",
            "internal.gpu.copy",
            "internal.gpu.concat",
            "internal.gpu.convert",
            "internal.gpu.sheet",
            "internal.gpu.ndtri",
            "internal.gpu.resample",
            "internal.gpu.lookup",
            "internal.gpu.reduce",
            "internal.gpu",
            "internal.cpu.jit",
            "internal.cpu.tile",
            "internal.cpu.loop",
            "internal.cpu.transpose",
            "internal.cpu.lookup",
            "internal.cpu.rows",
            "internal.cpu.resample",
            "internal.cpu.ragged",
            "internal.cpu.reduce",
            "internal.cpu",
            "internal.runtime",
            "",
            "internal.inspect",
            "internal.graph",
            "graph",
            "io",
            "internal.cuda.driver",
            "internal.cuda.launch",
            "internal.cuda",
            "cuda");

    private static String full(String layer) {
        return layer.isEmpty() ? "dev.tilework" : "dev.tilework." + layer;
    }

    @Test
    void layersOnlyLookDown() {
        for (int i = 0; i < LAYERS.size() - 1; i++) {
            String[] above =
                    LAYERS.stream().skip(i + 1).map(ArchitectureTest::full).toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(full(LAYERS.get(i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above)
                    .check(PRODUCT);
        }
        // The bridge and the API's package know each other, by design.
        slices().matching("dev.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(resideInAPackage("dev.tilework"), resideInAPackage("..bridge"))
                .check(PRODUCT);
    }

    @Test
    void backendsSeeOnlyMoves() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.cpu..", "..internal.gpu..", "..internal.ascend", "..internal.cuda..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("dev\\.tilework\\.(Tensor|DType|internal\\.(op|runtime)\\..*)")
                .check(PRODUCT);
    }

    @Test
    void onlyTheBindingsSeeJCudaAndNothingNeedsAnIncubatorModule() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..cuda..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jcuda..")
                .check(PRODUCT);
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jdk.incubator..")
                .check(PRODUCT);
    }

    @Test
    void eachDeviceOwnsItsChoices() {
        slices().matching("dev.tilework.internal.(*)..")
                .that(describe(
                        "plan for a device", slice -> List.of("gpu", "cpu").contains(slice.getNamePart(1))))
                .should()
                .notDependOnEachOther()
                .check(PRODUCT);
    }
}
