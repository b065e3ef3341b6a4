package dev.ladle.verify;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Published;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * The outcome of a partition's last verification. The components are the fields of its {@code
 * _verified.json}.
 *
 * @param verifiedAt an instant in ISO 8601
 */
public record Verified(
    String verifiedAt,
    boolean differs,
    long rows,
    long missing,
    long extra,
    long different,
    long pending) {
  public static final String FILE_NAME = "_verified.json";

  private static final Gson JSON = new GsonBuilder().setPrettyPrinting().create();

  public Verified {
    verifiedAt = Instant.parse(verifiedAt).toString();
  }

  static Verified of(Verification result) {
    return new Verified(
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
        result.differs(),
        result.rows(),
        result.missing(),
        result.extra(),
        result.different(),
        result.pending().total());
  }

  /**
   * Empty too if a crash cut the file short: it is only a note, and the next verification replaces
   * it.
   */
  public static Optional<Verified> read(Location partition) throws IOException {
    Location file = partition.child(FILE_NAME);
    String text = file.exists() ? file.readText() : "";
    try {
      return Optional.ofNullable(JSON.fromJson(text, Verified.class));
    } catch (RuntimeException damaged) {
      return Optional.empty();
    }
  }

  public Instant instant() {
    return Instant.parse(verifiedAt);
  }

  /** Verifying takes no lock and needs no right to write, so this may fail without harm. */
  void record(Published snapshot, Reporter reporter) {
    try {
      if (Manifest.read(snapshot.location())
          .map(now -> now.provenance().finishedAt())
          .equals(Optional.of(snapshot.manifest().provenance().finishedAt()))) {
        snapshot.location().child(FILE_NAME).writeText(JSON.toJson(this) + "\n");
      } else {
        reporter.warning(
            snapshot.location() + " was replaced while it was compared. Verify it again.");
      }
    } catch (IOException e) {
      reporter.warning("Could not record the outcome for ladle status: " + Storage.reason(e) + ".");
    }
  }
}
