package dev.ladle.it.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.storage.Location;
import dev.ladle.it.lake.Lake;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalMySql;
import dev.ladle.testkit.servers.LocalPostgres;
import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.SettableClock;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every pair of features, in combinations that {@code -Dladle.seed} draws. Each gives the source's
 * rows, or is refused as the manual says.
 */
class SparkPairsIT {
  /** The first of each is the one that works with everything. */
  private static final List<List<String>> CHOICES =
      List.of(
          List.of("--as-parquetfile", "--as-orcfile", "--as-avrodatafile", "--as-textfile"),
          List.of("MySQL", "PostgreSQL", "JDBC"),
          List.of("--changes window", "--changes binlog", "--changes wal"),
          List.of("--mode merge", "--mode append", "--mode replace"),
          List.of("--period day", "--period hour"),
          List.of("--table-format hive", "--table-format iceberg"),
          List.of("LOCAL", "HDFS", "S3"),
          List.of("--engine local", "--engine spark"));

  private static final int DRAWS = 300;

  private static SettableClock clock;
  private static LocalMySql mysql;
  private static LocalPostgres postgres;
  private static int databases;
  private static SparkHome spark;
  private static LocalDate day = LocalDate.of(2021, 1, 1);
  @TempDir Path temporary;

  @BeforeAll
  static void start() throws IOException {
    clock = new SettableClock();
    postgres = LocalPostgres.withSettableClock();
    at(day.atStartOfDay());
    mysql = new LocalMySql(MySqlInstallation.findServer(), clock);
    spark = new SparkHome(SparkVersion.SPARK_3_5);
  }

  @AfterAll
  static void stop() throws IOException {
    spark.close();
    mysql.close();
    postgres.close();
  }

  private static void at(LocalDateTime time) throws IOException {
    clock.runFrom(time.toInstant(ZoneOffset.UTC));
    postgres.runClockFrom(time.toInstant(ZoneOffset.UTC));
  }

  private static Set<Set<String>> refusedPairs() throws IOException {
    String table =
        Files.readString(Ladle.HOME.resolve("docs/sync.md"))
            .replaceFirst("(?s).*## What works together", "");
    Set<Set<String>> pairs = new HashSet<>();
    for (String row : table.lines().filter(line -> line.startsWith("| `")).toList()) {
      List<String> names =
          Pattern.compile("`([^`]+)`").matcher(row).results().map(name -> name.group(1)).toList();
      names.stream().skip(1).forEach(other -> pairs.add(Set.of(names.get(0), other)));
    }
    return pairs;
  }

  private static Set<Set<String>> pairsOf(List<String> combination) {
    return combination.stream()
        .flatMap(
            one ->
                combination.stream()
                    .filter(other -> !other.equals(one))
                    .map(other -> Set.of(one, other)))
        .collect(toSet());
  }

  /** Takes, of many draws, the one with the most untried pairs, until no draw has any. */
  static List<List<String>> working() throws IOException {
    Random random = new Random(Long.getLong("ladle.seed", 1));
    Set<Set<String>> refused = refusedPairs();
    Set<Set<String>> tried = new HashSet<>();
    List<List<String>> chosen = new ArrayList<>();
    while (true) {
      List<String> best =
          Stream.generate(
                  () ->
                      CHOICES.stream()
                          .map(choices -> choices.get(random.nextInt(choices.size())))
                          .toList())
              .filter(draw -> Collections.disjoint(pairsOf(draw), refused))
              .limit(DRAWS)
              .max(
                  Comparator.comparingLong(
                      draw -> pairsOf(draw).stream().filter(pair -> !tried.contains(pair)).count()))
              .orElseThrow();
      if (!tried.addAll(pairsOf(best))) {
        break;
      }
      chosen.add(best);
    }
    int choices = CHOICES.stream().mapToInt(List::size).sum();

    assertThat(tried.size() + refused.size())
        .isEqualTo(
            CHOICES.stream().mapToInt(each -> each.size() * (choices - each.size())).sum() / 2);
    return chosen;
  }

  static List<List<String>> refused() throws IOException {
    return refusedPairs().stream()
        .map(
            pair ->
                CHOICES.stream()
                    .map(
                        choices ->
                            choices.stream()
                                .filter(pair::contains)
                                .findFirst()
                                .orElse(choices.get(0)))
                    .toList())
        .sorted(Comparator.comparing(Object::toString))
        .toList();
  }

  /** Makes the table, with rows from the last hour of a new day, and moves on to the next. */
  private static JdbcDatabase source(List<String> features) throws IOException, SQLException {
    day = day.plusDays(3);
    at(day.atTime(23, 30));
    boolean isMySql = features.contains("MySQL");
    JdbcDatabase source =
        isMySql
            ? new JdbcDatabase(TestDatabase.on(mysql).url(), "root", "")
            : postgres.create("test" + ++databases);
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), u "
            + (isMySql ? "DATETIME)" : "TIMESTAMP)"),
        IntStream.rangeClosed(1, 20)
            .mapToObj(id -> "(%s, '勺%<s', '%s 23:30:00')".formatted(id, day))
            .collect(joining(",", "INSERT INTO t VALUES ", "")));
    at(day.plusDays(1).atTime(0, 10));
    return source;
  }

  private static Ladle.Run sync(
      List<String> features, JdbcDatabase source, Location root, LocalDateTime time)
      throws IOException {
    List<Object> command =
        new ArrayList<>(
            List.of(
                "sync",
                source.login(),
                "--table",
                "t",
                "--warehouse-dir",
                root,
                "--time-zone",
                "UTC",
                "--dt",
                SyncPeriod.containing(time, features.contains("--period hour"))));
    features.stream()
        .filter(feature -> feature.startsWith("--") && !feature.equals("--changes window"))
        .forEach(feature -> command.add(List.of(feature.split(" ", -1))));
    Map.of(
            "JDBC",
            List.of("--connection-manager", "GenericJdbcManager"),
            "--mode merge",
            List.of("--deletes", "drop"),
            "--engine spark",
            List.of("--master", "local[2]"))
        .forEach(
            (feature, options) -> command.add(features.contains(feature) ? options : List.of()));
    if (features.contains("--changes window") && !features.contains("--mode replace")) {
      command.add(List.of("--check-column", "u"));
    }
    return features.contains("--engine spark")
        ? Ladle.start(spark.environment(), command).finish()
        : Ladle.run(command);
  }

  @ParameterizedTest
  @MethodSource("working")
  void twoPeriodsGiveTheSourcesRows(List<String> features) throws Exception {
    JdbcDatabase source = source(features);
    Location root = Disk.valueOf(features.get(6)).newDirectory(temporary);
    boolean log = features.contains("--mode append");
    boolean hourly = features.contains("--period hour");
    List<LocalDateTime> times = List.of(day.atTime(23, 30), day.plusDays(1).atTime(0, 30));
    sync(features, source, root, times.get(0)).succeeded();
    at(times.get(1));
    source.execute("INSERT INTO t VALUES (21, 'new', '%s 00:30:00')".formatted(day.plusDays(1)));
    if (!log) {
      source.execute(
          "UPDATE t SET name = 'changed', u = '%s 00:30:00' WHERE id = 2"
              .formatted(day.plusDays(1)),
          "DELETE FROM t WHERE id = 3");
    }
    at(hourly ? times.get(1).plusHours(1) : times.get(1).plusDays(1));
    sync(features, source, root, times.get(1)).succeeded();
    Location table = root.child(log ? "ods_t" : "dwd_t");
    List<String> rows = new ArrayList<>();
    if (features.contains("--table-format iceberg")) {
      rows.addAll(
          PyIceberg.rows(
              table, SyncPeriod.containing(times.get(1), hourly).toString(), Lake.EVERY_ROW));
    } else {
      for (LocalDateTime time : log ? times : times.subList(1, 2)) {
        rows.addAll(
            read(
                Disk.download(
                    PeriodLayout.DEFAULT
                        .withHourColumn("hr")
                        .directory(table, SyncPeriod.containing(time, hourly)),
                    temporary),
                features.get(0)));
      }
    }
    assertThat(rows).containsExactlyInAnyOrderElementsOf(source.rows(Lake.EVERY_ROW));
  }

  private static List<String> read(Path partition, String format) throws IOException, SQLException {
    if (format.equals("--as-parquetfile")) {
      return Duck.rows(partition, Lake.EVERY_ROW);
    }
    List<String> rows = new ArrayList<>();
    for (File file : partition.toFile().listFiles()) {
      switch (format) {
        case "--as-textfile" ->
            Files.readAllLines(file.toPath())
                .forEach(line -> rows.add(line.replaceFirst(",([^,]*),.*", "|$1")));
        case "--as-orcfile" -> rows.addAll(PyIceberg.orcRows(file.toPath(), "id", "name"));
        default -> {
          try (var in =
              new org.apache.avro.file.DataFileReader<org.apache.avro.generic.GenericRecord>(
                  file, new org.apache.avro.generic.GenericDatumReader<>())) {
            in.forEach(row -> rows.add(row.get("id") + "|" + row.get("name")));
          }
        }
      }
    }
    return rows;
  }

  @ParameterizedTest
  @MethodSource("refused")
  void aPairThatCannotWorkWritesNothing(List<String> features) throws Exception {
    Location root = Disk.valueOf(features.get(6)).newDirectory(temporary);
    Ladle.Run run = sync(features, source(features), root, day.atTime(23, 30));
    if (features.contains("--changes window")) {
      run.misused("Parquet only");
    } else if (features.contains("--mode merge")) {
      run.refused("--changes");
    } else {
      run.misused("--changes");
    }
    assertThat(Disk.files(root)).isEmpty();
  }
}
