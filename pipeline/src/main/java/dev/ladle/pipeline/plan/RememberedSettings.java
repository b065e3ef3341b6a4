package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a table's next run starts from. They are those of its latest commit, unless a
 * run that had nothing to commit has changed them, or that commit has been lost.
 *
 * @param manifest of the newest partition that {@code sync} made
 */
public record RememberedSettings(Map<String, List<String>> values, @Nullable Manifest manifest) {
  public static final RememberedSettings NONE = new RememberedSettings(Map.of(), null);

  private static final String FILE_NAME = ".ladle-settings.json";
  private static final Gson JSON =
      new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

  /**
   * The last change. It was made when the latest partition was {@code period}'s, and held {@code
   * over}.
   */
  private record Change(
      String period, Map<String, List<String>> over, Map<String, List<String>> settings) {
    Change {
      period = SyncPeriod.parse(period).toString();
      requireNonNull(over);
      requireNonNull(settings);
    }

    boolean isNewerThan(SyncPeriod other, Manifest manifest) {
      int order = SyncPeriod.parse(period).compareTo(other);
      return order > 0 || (order == 0 && over.equals(TableSettings.of(manifest)));
    }
  }

  public static RememberedSettings of(TableState state) throws IOException {
    Change change = lastChange(state.table());
    for (PeriodPartition place : state.periods().descendingMap().values()) {
      Manifest manifest =
          place.equals(state.latest())
              ? state.manifest()
              : state.table().isFinished(place)
                  ? state.table().read(place).map(Partition::manifest).orElse(null)
                  : null;
      if (manifest != null
          && manifest.provenance().source() != null
          && manifest.provenance().day() != null) {
        return new RememberedSettings(
            change != null && change.isNewerThan(place.period(), manifest)
                ? change.settings
                : TableSettings.of(manifest),
            manifest);
      }
    }
    return change == null ? NONE : new RememberedSettings(change.settings, null);
  }

  private static @Nullable Change lastChange(Table table) throws IOException {
    Location file = table.location().child(FILE_NAME);
    String text = file.readTextIfPresent().orElse("");
    try {
      // A crash may leave the file empty, and the run that wrote it has then not succeeded.
      return JSON.fromJson(text, Change.class);
    } catch (RuntimeException e) {
      throw new LadleException(
          "%s is damaged. Delete it, and give all of the table's options once.", file);
    }
  }

  /** The caller holds the table's lock. */
  public static void record(Map<String, List<String>> settings, LatestSnapshot latest)
      throws IOException {
    latest
        .table()
        .location()
        .child(FILE_NAME)
        .writeText(
            JSON.toJson(
                    new Change(
                        latest.period().toString(),
                        TableSettings.of(latest.published().manifest()),
                        settings))
                + "\n");
  }

  /**
   * Another command's rows may be masked, clear or both, and a hash of a hash would match nothing.
   */
  public static void checkNoMasksBehind(TableState state) throws IOException {
    Manifest earlier = of(state).manifest;
    if (earlier != null
        && !requireNonNull(earlier.provenance().source()).choices().masks().isEmpty()) {
      throw new LadleException(
          "ladle sync did not write %s, so it is not known whether the table's masks were applied"
              + " to it. Move it away. To correct a snapshot, run ladle merge --onto it, with"
              + " the same directory as the target.",
          requireNonNull(state.latest()).location());
    }
  }
}
