package dev.ladle.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs Sqoop command lines from public repositories, with their placeholders filled in. */
class SampleLinesIT {
  private static final Pattern WORD = Pattern.compile("(?:'[^']*'|[^\\s'])+");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?<![\\w\\\\])(gs://)?[A-Z][A-Z2]*(\\+[a-z]+)*\\b");
  private static final AtomicInteger NUMBER = new AtomicInteger();

  @AutoClose private static Metastore metastore;

  @TempDir Path directory;
  private final String table = "t" + NUMBER.incrementAndGet();
  private JdbcDatabase database;
  private String name;

  @BeforeAll
  static void start() throws Exception {
    metastore = Metastore.start(HiveVersion.HIVE_2_3);
    Servers.mysql()
        .execute(
            "",
            "CREATE USER sample IDENTIFIED BY 'pw'; GRANT ALL ON *.* TO sample; CREATE USER"
                + " nopassword; GRANT ALL ON *.* TO nopassword");
    Servers.newPostgresDatabase().execute("CREATE ROLE sample LOGIN SUPERUSER");
  }

  static List<String> lines() throws IOException {
    return Files.readAllLines(
            Ladle.HOME.resolve("it-tests/src/test/resources/sample/sqoop-commands.tsv"))
        .stream()
        .filter(line -> line.matches(".*\t(mysql|postgresql)\t.*"))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("lines")
  void runsUnchanged(String sample) throws Exception {
    String line = sample.replaceFirst("\t\\w+\t", " ");
    create(sample.contains("\tpostgresql\t"), line.contains("--schema"));
    Files.writeString(directory.resolve("pw"), "pw");
    Files.write(directory.resolve("options"), words("--connect URL --username USER --password PW"));
    prepare(line);
    Ladle.Run run =
        run(
            line.startsWith("merge")
                ? line.replace("--target-dir DIR", "--target-dir LDIR")
                : line);
    if (line.contains("--hbase-")) {
      run.misused("HBase");
    } else if (line.startsWith("merge")) {
      // Sqoop's text has no schema but the generated class.

      run.refused("--schema");
    } else {
      run.succeeded();
      if (line.startsWith("export")) {
        assertThat(database.rows("SELECT * FROM " + name + "." + table + " ORDER BY id"))
            .containsExactly("1|a", "2|b");
      }
      if (line.startsWith("import")) {
        assertThat(run.out()).contains("2 rows");
      }
    }
  }

  private void prepare(String line) throws Exception {
    if (line.matches("job --(exec|delete).*")) {
      run("job --create JOB -- import --connect URL --username USER --password PW --table T"
              + " --target-dir DIR")
          .succeeded();
    } else if (line.contains("--hcatalog-table")) {
      run("import --connect URL --username USER --password PW --table T --hcatalog-database X"
              + " --hcatalog-table X --create-hcatalog-table --hcatalog-partition-keys X"
              + " --hcatalog-partition-values X")
          .succeeded();
    } else if (line.matches("(export|merge).*")) {
      Matcher given = Pattern.compile("fields-terminated-by '?([^' ]+)").matcher(line);
      String separator =
          !given.find() ? "," : given.group(1).replace("\\t", "\t").replaceFirst("\\\\0+1", "\001");
      Files.writeString(
          Files.createDirectory(directory.resolve("data")).resolve("part-m-00000"),
          "1,a\n2,b\n".replace(",", separator));
    }
    if (line.startsWith("export")) {
      database.execute("TRUNCATE " + name + "." + table);
    }
  }

  private List<String> words(String line) {
    Map<String, Object> values =
        new HashMap<>(
            Map.of(
                "URL",
                database.url(),
                "USER",
                line.matches(".*(PW|-P|OPTFILE).*") ? "sample" : "nopassword",
                "PW",
                "pw",
                "T",
                table,
                "STAGE",
                table + "_stage",
                "COL",
                "id",
                "COL2",
                "name",
                "COND",
                "id > 0",
                "HDB",
                name,
                "HT",
                table));
    values.putAll(
        Map.of(
            "DIR",
            directory.resolve("data"),
            "GLOB",
            directory.resolve("data/part-*"),
            "LDIR",
            directory.resolve("local"),
            "TABLEDIR",
            directory.resolve(table),
            "HIVEWH",
            directory.resolve("hive"),
            "PWFILE",
            directory.resolve("pw"),
            "OPTFILE",
            directory.resolve("options"),
            "X",
            name,
            "VAR",
            "com.mysql.jdbc.Driver",
            "JOB",
            "nightly"));
    values.putAll(
        Map.of(
            "V",
            1,
            "N",
            2,
            "INT",
            0,
            "DAY",
            0,
            "PK",
            "dt",
            "PV",
            "2024-03-01",
            "SELECT",
            "SELECT 1",
            "TRUNCATE",
            "TRUNCATE " + table,
            "BOUNDS",
            "SELECT 1, 2",
            "gs://DIR",
            "gs://bucket/data"));
    String query = "SELECT * FROM " + table + " WHERE $CONDITIONS";
    values.putAll(
        Map.of(
            "QUERY",
            query,
            "QUERY+limit",
            query + " LIMIT 10",
            "QUERY+semicolon",
            query + ";",
            "QUERY+join+semicolon",
            "SELECT a.* FROM %1$s a JOIN %1$s b USING (id) WHERE $CONDITIONS;".formatted(table)));
    return WORD.matcher(line)
        .results()
        .map(
            word ->
                PLACEHOLDER
                    .matcher(word.group().replace("'", ""))
                    .replaceAll(
                        found ->
                            Matcher.quoteReplacement(
                                String.valueOf(values.getOrDefault(found.group(), found.group())))))
        .toList();
  }

  /** A line that needs a terminal or the working directory runs through a link named sqoop. */
  private Ladle.Run run(String line) throws IOException {
    Map<String, String> environment = new HashMap<>(metastore.site().environment());
    environment.putAll(
        Map.of("LADLE_JOBS_DIR", directory.resolve("jobs").toString(), "LADLE_CACHE", "off"));
    if (line.startsWith("job --exec")) {
      environment.put("LADLE_PASSWORD", "pw");
    }
    boolean inWorkingDirectory =
        line.startsWith("import")
            && (line.contains("avro")
                || !line.matches(".*(-dir|--hive-import|--hcatalog|--hbase).*"));
    if (!inWorkingDirectory && !line.matches(".* --?P( .*)?")) {
      return Ladle.runWith(environment, words(line));
    }
    Path link =
        Files.createSymbolicLink(directory.resolve("sqoop"), Ladle.HOME.resolve("bin/ladle"));
    String command = link + words(line).stream().collect(joining("' '", " '", "'"));
    ProcessBuilder builder =
        new ProcessBuilder("script", "-qec", command, "/dev/null")
            .directory(directory.toFile())
            .redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    process.getOutputStream().write("pw\n".getBytes(UTF_8));
    process.getOutputStream().flush();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    Files.delete(link);
    return new Ladle.Run(process.onExit().join().exitValue(), output, output);
  }

  private void create(boolean postgres, boolean ownSchema) throws Exception {
    if (postgres) {
      name = ownSchema ? "sales" : "public";
      database = Servers.newPostgresDatabase().execute("CREATE SCHEMA sales");
    } else {
      TestDatabase mysql = TestDatabase.create();
      name = mysql.name();
      database = new JdbcDatabase(mysql.url(), "root", "");
    }
    String create =
        "CREATE TABLE " + name + "." + table + "%s (id INT PRIMARY KEY, name VARCHAR(20))";
    database.execute(
        create.formatted(""),
        create.formatted("_stage"),
        "INSERT INTO " + name + "." + table + " VALUES (1, 'a'), (2, 'b')");
  }
}
