package dev.ladle.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackageIT {
  @TempDir static Path directory;
  private static Installation ladle;
  @TempDir Path home;

  @BeforeAll
  static void unpack() throws IOException {
    ladle = Installation.unpack(directory, "data tools [new]");
  }

  @AfterAll
  static void unlock() throws IOException {
    ladle.unlock();
  }

  @Test
  void syncsTwoNightsFromCronWithNamesThatAreNotAscii() throws Exception {
    TestDatabase shop =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE 订单 (id INT PRIMARY KEY, city VARCHAR(20), changed DATETIME, KEY (changed));
                INSERT INTO 订单 VALUES (1, '北京', '2024-02-01'), (2, 'Zürich', '2024-02-02')
                """);
    String sync =
        "\"$0\" sync --connect %s --username root --table 订单 --check-column changed"
                .formatted(shop.url())
            + " --increment-dir 'mon entrepôt/ods' --snapshot-dir 'mon entrepôt/dwd' --dt ";
    String before = ladle.listing();

    Ladle.Run first = ladle.run(home, sync + "2024-02-29").succeeded();
    shop.execute("UPDATE 订单 SET city = 'São Paulo', changed = '2024-03-01 08:00' WHERE id = 2");
    Ladle.Run second = ladle.run(home, sync + "2024-03-01").succeeded();

    assertThat(first.err() + second.err()).isEmpty();
    assertThat(second.out()).contains("订单", "mon entrepôt");
    ladle.run(home, "cp -R 'mon entrepôt/dwd/dt=2024-03-01' copy").succeeded();
    assertThat(Duck.rows(home.resolve("copy"), "SELECT id, city FROM t ORDER BY id"))
        .containsExactly("1|北京", "2|São Paulo");
    assertThat(ladle.listing()).isEqualTo(before);
  }

  @Test
  void holdsConnectorJUnchangedWithTheLicencesAndNoSpark() throws Exception {
    Path driver =
        Path.of(
            Class.forName("com.mysql.cj.jdbc.Driver")
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    Path lib = ladle.root().resolve("lib");

    assertThat(lib.resolve(driver.getFileName())).hasSameBinaryContentAs(driver);
    assertThat(lib).isDirectoryNotContaining("glob:**/lib/*spark*");
    assertThat(ladle.root().resolve("LICENSE")).content().contains("Apache License");
    assertThat(ladle.root().resolve("licenses/THIRD-PARTY.txt"))
        .content()
        .contains("Connector/J", "FOSS Exception", "Parquet", "PostgreSQL");
    assertThat(ladle.root().resolve("licenses"))
        .isDirectoryRecursivelyContaining("glob:**/mysql-connector-j*/LICENSE");
  }

  @ParameterizedTest
  @CsvSource({"ladle list-t, list-tables", "ladle merge --merge-k, --merge-key"})
  void completesCommandsAndOptions(String typed, String expected) throws IOException {
    String complete =
        """
        source "$1"; COMP_LINE=$2; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        compopt() { :; }; _complete_ladle; echo "${COMPREPLY[*]}"
        """;
    String script = ladle.root().resolve("completion/ladle.bash").toString();

    assertThat(Programs.run(List.of("bash", "-c", complete, "bash", script, typed)).strip())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.8.0_472", "11.0.2"})
  void saysWhatItNeedsOnAnOlderJava(String version) throws IOException {
    Path java = Files.createDirectories(home.resolve("old/bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho 'openjdk version \"" + version + "\"' >&2\n");

    ladle
        .run(home, "chmod +x old/bin/java; JAVA_HOME=$HOME/old \"$0\" --version")
        .refused("Java 17 or later", version, "JAVA_HOME");
  }

  @Test
  void namesAJavaHomeThatHasNoJava() throws IOException {
    ladle.run(home, "JAVA_HOME=$HOME \"$0\" --version").refused(home.toString(), "bin/java");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-XX:+UseG1GC", "-Xmx32m", "-Xmx24m -Xmn64m", "-Xms1g", "-XX:MinHeapFreeRatio=40"})
  void takesOptionsForJavaAndKeepsItsWarningsOffStandardOutput(String options) throws IOException {
    Ladle.Run run =
        ladle.run(
            home, "LADLE_CACHE=off LADLE_OPTS='-showversion " + options + "' \"$0\" --version");

    assertThat(run.succeeded().out()).matches("Ladle \\S+\n");
    assertThat(run.err()).contains("Runtime Environment");
  }

  @Test
  void becomesJavaSoThatSignalsReachIt() throws Exception {
    TestDatabase shop = TestDatabase.create();
    Ladle.Started started =
        ladle.start(
            home,
            "LADLE_CACHE=off exec \"$0\" eval --connect %s --username root --query 'SELECT SLEEP(60)'"
                .formatted(shop.url()));
    try {
      await().until(() -> started.process().info().command().orElse("").endsWith("/java"));
    } finally {
      started.process().destroyForcibly();
    }
    started.finish().exited(137);
  }
}
