package dev.ladle.pipeline.verify;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a partition's last verification. The components are the fields of its {@code
 * _verified.json}.
 *
 * @param verifiedAt an instant in ISO 8601
 * @param of the identity of the manifest that was verified. Release 0.1.0 wrote none
 */
public record VerificationRecord(
    String verifiedAt,
    boolean differs,
    long rows,
    long missing,
    long extra,
    long different,
    long pending,
    @Nullable String of) {
  public static final String FILE_NAME = "_verified.json";

  private static final Gson JSON = new GsonBuilder().setPrettyPrinting().create();

  public VerificationRecord {
    verifiedAt = Instant.parse(verifiedAt).toString();
  }

  /**
   * Returns empty too if a crash cut the file short: it is only a note, and the next verification
   * replaces it.
   */
  public static Optional<VerificationRecord> read(Table table, PeriodPartition day)
      throws IOException {
    Location file = table.note(day, FILE_NAME);
    if (!file.exists()) {
      return Optional.empty();
    }
    try {
      // The partition can be replaced just before the note is written into it.
      String identity = identity(table, day);
      return Optional.ofNullable(JSON.fromJson(file.readText(), VerificationRecord.class))
          .filter(note -> note.of == null || note.of.equals(identity));
    } catch (RuntimeException damaged) {
      return Optional.empty();
    }
  }

  public Instant instant() {
    return Instant.parse(verifiedAt);
  }

  /** Verifying takes no lock and needs no right to write, so this may fail without harm. */
  public static void record(Verification result, LatestSnapshot snapshot, RunContext context) {
    Reporter reporter = context.reporter();
    String identity = snapshot.published().manifest().identity();
    VerificationRecord note =
        new VerificationRecord(
            context.clock().instant().truncatedTo(ChronoUnit.SECONDS).toString(),
            result.differs(),
            result.rows(),
            result.missing(),
            result.extra(),
            result.different(),
            result.pending().total(),
            identity);
    try {
      if (identity.equals(identity(snapshot.table(), snapshot.partition()))) {
        Location file = snapshot.table().note(snapshot.partition(), FILE_NAME);
        file.parent().makeDirectories();
        file.writeText(JSON.toJson(note) + "\n");
      } else {
        reporter.warning(
            Warning.NOT_RECORDED,
            snapshot.location() + " was replaced while it was compared. Verify it again.");
      }
    } catch (IOException e) {
      reporter.warning(
          Warning.NOT_RECORDED,
          "Could not record the outcome for ladle status: " + Storage.reason(e) + ".");
    }
  }

  private static String identity(Table table, PeriodPartition day) throws IOException {
    return table.read(day).map(found -> found.manifest().identity()).orElse("");
  }
}
