package dev.ladle.it.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.MemoryBudget;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.Table;
import dev.ladle.tables.directory.ManifestJson;
import dev.ladle.tables.hive.Catalog;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the code to its seams. docs/architecture.md explains each of them. */
class ArchitectureIT {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(
              Stream.of("common", "formats", "tables", "extractor", "merger", "pipeline", "cli")
                  .map(module -> "dev.ladle." + module)
                  .toList());
  private static final String ICEBERG = "dev.ladle.tables.iceberg";
  private static final JavaClasses TESTS = new ClassFileImporter().importPackages("dev.ladle.it");

  /** Checks that classes in {@code target} are used only from there and from {@code users}. */
  private static void checkUsedOnlyBy(String target, String... users) {
    noClasses()
        .that()
        .resideOutsideOfPackage(target)
        .and()
        .resideOutsideOfPackages(users)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(target)
        .check(PRODUCT);
  }

  private static void checkNeverSees(String user, String... others) {
    noClasses()
        .that()
        .resideInAPackage(user)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(others)
        .check(PRODUCT);
  }

  @Test
  void extractorAndMergerNeverSeeEachOther() {
    checkNeverSees("dev.ladle.extractor..", "dev.ladle.merger..");
    checkNeverSees("dev.ladle.merger..", "dev.ladle.extractor..");
  }

  @Test
  void onlyTheCommandLineSeesPicocli() {
    checkUsedOnlyBy("picocli..", "dev.ladle.cli..");
  }

  @Test
  void whatWorksOnFilesKnowsNoDatabase() {
    checkUsedOnlyBy("java.sql..", "dev.ladle.extractor..", "dev.ladle.cli.database");
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.ladle.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyAFormatsPackageKnowsThatFormat() {
    checkUsedOnlyBy("dev.ladle.formats.parquet", "dev.ladle.formats.registry", ICEBERG);
    checkUsedOnlyBy("dev.ladle.formats.text", "dev.ladle.formats.registry");
    checkUsedOnlyBy("dev.ladle.formats.orc", "dev.ladle.formats.registry");
    checkUsedOnlyBy("dev.ladle.formats.avro", "dev.ladle.formats.registry");
    checkUsedOnlyBy("org.apache.orc..", "dev.ladle.formats.orc");
    checkUsedOnlyBy("org.apache.avro..", "dev.ladle.formats.avro");
    checkUsedOnlyBy("org.apache.parquet..", "dev.ladle.formats.parquet", ICEBERG);
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.ladle.cli..", "dev.ladle.formats.registry")
        .should()
        .accessField(Formats.class, "PARQUET")
        .check(PRODUCT);
  }

  @Test
  void onlyADatabasesPackageKnowsItOrWritesSql() {
    checkUsedOnlyBy("dev.ladle.extractor.postgres..", "dev.ladle.extractor.registry");
    checkUsedOnlyBy("org.postgresql..", "dev.ladle.extractor.postgres..");
    checkUsedOnlyBy(
        "dev.ladle.extractor.jdbc..",
        "dev.ladle.extractor.registry",
        "dev.ladle.extractor.postgres..",
        "dev.ladle.extractor.mysql..");
    checkUsedOnlyBy("dev.ladle.extractor.mysql..", "dev.ladle.extractor.registry");
    checkUsedOnlyBy("com.mysql..", "dev.ladle.extractor.mysql..");
    DescribedPredicate<JavaMethodCall> writesSql =
        DescribedPredicate.describe(
            "write SQL",
            call ->
                Set.of(
                        "Sql.of",
                        "Sql.then",
                        "Sql.join",
                        "Selection.select",
                        "Relation.from",
                        "SourceColumn.sql")
                    .contains(call.getTargetOwner().getSimpleName() + "." + call.getName()));
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.ladle.extractor.mysql..",
            "dev.ladle.extractor.postgres..",
            "dev.ladle.extractor.jdbc..",
            "dev.ladle.extractor.split",
            "dev.ladle.extractor.schema")
        .should()
        .callMethodWhere(writesSql)
        .check(PRODUCT);
  }

  @Test
  void onlyTheCommandLineChoosesASourceOfChanges() {
    checkUsedOnlyBy("dev.ladle.pipeline.feed.window", "dev.ladle.cli..");
    checkUsedOnlyBy("dev.ladle.pipeline.feed.log", "dev.ladle.cli..");
  }

  @Test
  void onlyTheTableReadsOrWritesManifests() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.ladle.tables.directory", ICEBERG)
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ManifestJson.class)
        .check(PRODUCT);
    for (String user : List.of("plan", "feed", "run", "source", "status", "verify")) {
      checkNeverSees("dev.ladle.pipeline." + user + "..", "dev.ladle.tables.directory", ICEBERG);
    }
  }

  @Test
  void onlyATransactionCommits() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.ladle.tables..")
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "commit a write",
                call ->
                    call.getTargetOwner().isAssignableTo(PendingWrite.class)
                        && call.getName().equals("commit")))
        .check(PRODUCT);
  }

  @Test
  void thePlannerReadsNoFileServerOrClock() {
    noClasses()
        .that()
        .haveNameMatching(
            ".*\\.plan\\.(Planner|SchemaDrift|SettingChanges|TableChange|HiddenColumns|ColumnWarnings|Retention).*")
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "read",
                call ->
                    Stream.of(
                                Location.class,
                                Table.class,
                                SourceDatabase.class,
                                SourceMetadata.class,
                                Catalog.class,
                                Clock.class)
                            .anyMatch(call.getTargetOwner()::isAssignableTo)
                        || (call.getName().equals("now")
                            && call.getTargetOwner().getPackageName().equals("java.time"))))
        .check(PRODUCT);
  }

  @Test
  void onlyTheCommandLineChoosesACatalog() {
    checkUsedOnlyBy("dev.ladle.tables.hive.metastore", "dev.ladle.cli..");
    checkUsedOnlyBy("dev.ladle.tables.hive.ddl", "dev.ladle.cli..");
    checkUsedOnlyBy("org.apache.hadoop.hive..", "dev.ladle.tables.hive.metastore");
  }

  @Test
  void onlyTheCommandLineMakesARunContext() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.ladle.cli..", "dev.ladle.common.run")
        .should()
        .callMethod(RunContext.class, "of", Engine.class, Reporter.class)
        .orShould()
        .callMethod(MemoryBudget.class, "ofThisMachine")
        .orShould()
        .callMethod(Runtime.class, "availableProcessors")
        .check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        FileFormat.class,
        SourceDatabase.class,
        ChangeFeed.class,
        Table.class,
        Catalog.class,
        BatchTransform.class
      })
  void everyImplementationExtendsItsSeamsContract(Class<?> seam) {
    List<String> tested =
        TESTS
            .get("dev.ladle.it.contract." + seam.getSimpleName() + "Contract")
            .getAllSubclasses()
            .stream()
            .map(JavaClass::getSimpleName)
            .toList();
    assertThat(PRODUCT.get(seam).getAllSubclasses())
        .filteredOn(type -> !type.getModifiers().contains(JavaModifier.ABSTRACT))
        .isNotEmpty()
        .allSatisfy(
            implementation -> assertThat(tested).contains(implementation.getSimpleName() + "IT"));
  }

  @Test
  void onlyTheirOwnPackagesKnowIcebergAndS3() {
    checkUsedOnlyBy("org.apache.iceberg..", ICEBERG, "dev.ladle.tables.hive.metastore");
    checkUsedOnlyBy("software.amazon..", "dev.ladle.common.storage");
  }
}
