package dev.ladle.it.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.ladle.it.Ladle;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureIT {
  private static final List<String> MODULES =
      List.of("common", "extractor", "merger", "pipeline", "cli");
  private static final JavaClasses PRODUCT =
      new ClassFileImporter().importPackages(packagesOf(MODULES));

  private static String[] packagesOf(List<String> modules) {
    return modules.stream()
        .flatMap(
            module ->
                Stream.of(Ladle.HOME.resolve(module + "/src/main/java/dev/ladle").toFile().list()))
        .map(name -> "dev.ladle." + name)
        .toArray(String[]::new);
  }

  private static String[] within(String... modules) {
    return Stream.of(packagesOf(List.of(modules))).map(name -> name + "..").toArray(String[]::new);
  }

  private static void checkNeverSees(String[] packages, String... others) {
    noClasses()
        .that()
        .resideInAnyPackage(packages)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(others)
        .check(PRODUCT);
  }

  @Test
  void extractorAndMergerNeverSeeEachOther() {
    checkNeverSees(within("extractor"), within("merger"));
    checkNeverSees(within("merger"), within("extractor"));
  }

  @Test
  void onlyTheCommandLineSeesPicocli() {
    checkNeverSees(within("common", "extractor", "merger", "pipeline"), "picocli..");
  }

  @Test
  void whatWorksOnFilesKnowsNoDatabase() {
    checkNeverSees(within("common", "merger"), "java.sql..", "com.mysql..");
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.ladle.(**)").should().beFreeOfCycles().check(PRODUCT);
  }
}
