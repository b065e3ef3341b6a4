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
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a partition's last verification. The components are the fields of its {@code
 * _verified.json}.
 *
 * @param verifiedAt an instant in ISO 8601
 * @param of the identity of the manifest that was verified. Release 0.1.0 wrote none
 */
public record Verified(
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

  public Verified {
    verifiedAt = Instant.parse(verifiedAt).toString();
  }

  static Verified of(Verification result, Published snapshot) {
    return new Verified(
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
        result.differs(),
        result.rows(),
        result.missing(),
        result.extra(),
        result.different(),
        result.pending().total(),
        snapshot.manifest().identity());
  }

  /**
   * Empty too if a crash cut the file short: it is only a note, and the next verification replaces
   * it.
   */
  public static Optional<Verified> read(Location partition) throws IOException {
    Location file = partition.child(FILE_NAME);
    if (!file.exists()) {
      return Optional.empty();
    }
    try {
      // The partition can be replaced just before the note is written into it.
      String identity = Manifest.read(partition).map(Manifest::identity).orElse("");
      return Optional.ofNullable(JSON.fromJson(file.readText(), Verified.class))
          .filter(note -> note.of == null || note.of.equals(identity));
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
          .map(Manifest::identity)
          .filter(identity -> identity.equals(of))
          .isPresent()) {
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
