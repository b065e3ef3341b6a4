package dev.ladle.pipeline.status;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.Table;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The failure of a table's last run, in a hidden file that the next success removes. The components
 * are its JSON fields.
 *
 * @param failedAt an instant in ISO 8601
 * @param exitCode 3 if a gate or a verification failed, and 0 if the table has left the source
 * @param period the day or hour that was asked for, if the run got so far
 */
public record FailureRecord(String failedAt, int exitCode, String error, @Nullable String period) {
  private static final String FILE_NAME = ".ladle-failure.json";
  private static final Gson JSON =
      new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

  public FailureRecord {
    failedAt = Instant.parse(failedAt).toString();
    requireNonNull(error);
    period = period == null ? null : SyncPeriod.parse(period).toString();
  }

  public static FailureRecord at(
      Instant now, int exitCode, String error, @Nullable SyncPeriod asked) {
    return new FailureRecord(
        now.truncatedTo(ChronoUnit.SECONDS).toString(),
        exitCode,
        error,
        asked == null ? null : asked.toString());
  }

  public boolean isOfGoneTable() {
    return exitCode == 0;
  }

  /** Keeps the time at which the table was first missed. */
  public static void noteGone(Table table, Instant now, String words, Reporter reporter)
      throws IOException {
    if (read(table).filter(FailureRecord::isOfGoneTable).isEmpty()) {
      at(now, 0, words, null).write(table, false, reporter);
    }
  }

  static Optional<FailureRecord> read(Table table) throws IOException {
    Location file = table.location().child(FILE_NAME);
    try {
      return file.readTextIfPresent()
          .map(text -> requireNonNull(JSON.fromJson(text, FailureRecord.class)));
    } catch (RuntimeException cutShort) {
      return Optional.of(
          new FailureRecord(
              Instant.EPOCH.toString(),
              1,
              "The last run failed, and could not record why. See its log.",
              null));
    }
  }

  /**
   * A table that has no directory yet shows as missing, so it gets no file unless {@code
   * evenIfNew}. The run has failed already, so this only warns.
   */
  public void write(Table table, boolean evenIfNew, Reporter reporter) {
    try {
      if (evenIfNew) {
        table.location().makeDirectories();
      }
      if (evenIfNew || table.location().isDirectory()) {
        table.location().child(FILE_NAME).writeText(JSON.toJson(this) + "\n");
      }
    } catch (IOException | LadleException e) {
      reporter.warning(
          Warning.NOT_RECORDED,
          "Could not record the failure for ladle status: %s.",
          Storage.reason(e));
    }
  }

  /**
   * A run does not make up for the failure of a later period if it found its own finished, or if it
   * began before that failure.
   */
  public static void clear(Table table, SyncPeriod asked, boolean published, Instant startedAt)
      throws IOException {
    if (read(table)
        .filter(
            failure ->
                failure.period == null
                    || !SyncPeriod.parse(failure.period).isAfter(asked)
                    || (published && !Instant.parse(failure.failedAt).isAfter(startedAt)))
        .isPresent()) {
      table.location().child(FILE_NAME).delete();
    }
  }

  /** An error may quote any row, so an erasure keeps only the fact of the failure. */
  public static void dropMessage(Table table) throws IOException {
    FailureRecord failure = read(table).orElse(null);
    if (failure != null) {
      table
          .location()
          .child(FILE_NAME)
          .writeText(
              JSON.toJson(
                      new FailureRecord(
                          failure.failedAt,
                          failure.exitCode,
                          "The message has been erased. Run ladle sync for a new one.",
                          failure.period))
                  + "\n");
    }
  }
}
