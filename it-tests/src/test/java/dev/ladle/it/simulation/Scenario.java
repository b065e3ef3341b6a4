package dev.ladle.it.simulation;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.tables.manifest.SyncMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * What one seed makes of the table and its options.
 *
 * @param deletes for a merge: drop, mark or keep
 * @param lag how far the application's stamps lie behind the clock, as in another time zone
 * @param kept how many periods stay, or 0 for all
 */
record Scenario(
    SyncMode mode,
    boolean iceberg,
    boolean renames,
    boolean hourly,
    String deletes,
    boolean history,
    boolean hides,
    Duration lag,
    int kept,
    String format) {
  static final String WAREHOUSE = MemoryStore.SCHEME + ":/w";

  static Scenario draw(RandomGenerator random) {
    SyncMode mode =
        List.of(SyncMode.MERGE, SyncMode.MERGE, SyncMode.APPEND, SyncMode.REPLACE)
            .get(random.nextInt(4));
    boolean iceberg = random.nextInt(4) == 0;
    boolean history = mode == SyncMode.MERGE && !iceberg && random.nextInt(6) == 0;
    boolean hourly = !history && random.nextInt(6) == 0;
    return new Scenario(
        mode,
        iceberg,
        random.nextBoolean(),
        hourly,
        mode != SyncMode.MERGE || history
            ? "drop"
            : List.of("drop", "drop", "mark", "keep").get(random.nextInt(4)),
        history,
        random.nextBoolean(),
        Duration.ofHours(random.nextInt(4) == 0 ? 1 + random.nextInt(9) : 0),
        mode != SyncMode.APPEND && random.nextInt(3) == 0 ? 2 + random.nextInt(3) : 0,
        iceberg || random.nextInt(8) > 0 ? "parquet" : random.nextBoolean() ? "avrodata" : "orc");
  }

  Duration period() {
    return hourly ? Duration.ofHours(1) : Duration.ofDays(1);
  }

  SyncPeriod periodAt(Instant moment) {
    return SyncPeriod.containing(LocalDateTime.ofInstant(moment, ZoneOffset.UTC), hourly);
  }

  static Instant endOf(SyncPeriod period) {
    return period.plus(1).start().toInstant(ZoneOffset.UTC);
  }

  String directory() {
    return mode == SyncMode.APPEND ? "ods_t" : "dwd_t";
  }

  /** Returns the options of a first night. A default is not given, so that it is tested too. */
  List<String> options() {
    return Stream.of(
            "--num-mappers=1",
            "--time-zone=UTC",
            mode == SyncMode.MERGE ? "" : "--mode=" + mode,
            mode == SyncMode.REPLACE ? "" : "--check-column=u",
            mode == SyncMode.APPEND || deletes.equals("keep") ? "" : "--max-deleted=100%",
            iceberg ? "--table-format=iceberg" : "",
            hourly ? "--period=hour" : "",
            deletes.equals("drop") ? "" : "--deletes=" + deletes,
            history ? "--history" : "",
            hides ? "--exclude-columns=secret" : "",
            hides ? "--mask=card=last4" : "",
            kept == 0 ? "" : "--keep-snapshots=" + kept,
            format.equals("parquet") ? "" : "--as-" + format + "file")
        .filter(option -> !option.isEmpty())
        .toList();
  }
}
