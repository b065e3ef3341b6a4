package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.pipeline.source.LatestSnapshot;
import java.util.ArrayList;
import java.util.List;

/** Gathers what a plan has to tell the operator. */
final class Announcements implements Reporter {
  private final List<Plan.Message> messages = new ArrayList<>();

  List<Plan.Message> messages() {
    return List.copyOf(messages);
  }

  @Override
  public void notice(String message) {
    messages.add(new Plan.Message(null, message));
  }

  @Override
  public void warning(Warning kind, String message) {
    messages.add(new Plan.Message(kind, message));
  }

  @Override
  public Progress progress(String phase, long expectedRows) {
    return Reporter.NONE.progress(phase, expectedRows);
  }

  /** Tells of the changes that a merge follows by itself. */
  void merging(TableChanges changes, Observation seen) {
    LatestSnapshot previous = requireNonNull(seen.previous());
    Zone zone = seen.table().zone();
    if (previous.source() == null) {
      notice(
          "Going on from %s, which is taken to hold every change before %s. ladle verify can check"
              + " the result.",
          previous.location(), zone.show(previous.completeUntil(zone)));
    }
    TableChanges followed =
        changes.only(
            change -> !change.cost().needsFull() && !(change instanceof TableChange.RowsLacking));
    TableChanges others =
        followed.only(
            change ->
                !change.ofSource()
                    && (change.cost() == TableChange.Cost.RELOAD
                        || change.cost() == TableChange.Cost.FILL
                        || change instanceof TableChange.Dropped));
    // A log says for itself in which period that happens.
    String reload =
        seen.request().changes().readsLog()
            ? ""
            : followed.has(TableChange.Cost.RELOAD)
                ? " Every row is read again, so that old rows get their true values."
                : followed.has(TableChange.Cost.FILL)
                    ? " The new values are read for every row."
                    : "";
    ofSource(followed, others.isEmpty() ? reload : "");
    if (!others.isEmpty()) {
      warning(
          Warning.SCHEMA_CHANGE,
          "Since " + previous.location().name() + ", " + others.words() + "." + reload);
    }
    changes
        .of(TableChange.RowsLacking.class)
        .forEach(
            lack ->
                warning(Warning.RELOAD, "Every row is read again, because " + lack.words() + "."));
    changes
        .shards()
        .added()
        .forEach(shard -> notice("The shard %s was added, and is read from its first row.", shard));
    changes
        .shards()
        .dropped()
        .forEach(
            shard ->
                warning(
                    Warning.SHARDS,
                    "The shard %s is gone. As --deletes says, its rows %s.",
                    shard,
                    switch (seen.request().policy().deletes()) {
                      case KEEP -> "stay";
                      case DELETE -> "are dropped";
                      case MARK -> "are marked";
                    }));
  }

  void ofSource(TableChanges changes, String consequence) {
    TableChanges own = changes.only(TableChange::ofSource);
    if (!own.isEmpty()) {
      warning(Warning.SCHEMA_CHANGE, "The table has changed: " + own.words() + "." + consequence);
    }
  }
}
