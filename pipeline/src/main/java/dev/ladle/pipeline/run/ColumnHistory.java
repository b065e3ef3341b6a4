package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.feed.FollowedTable;
import dev.ladle.pipeline.plan.Observation;
import dev.ladle.pipeline.plan.Plan;
import dev.ladle.pipeline.plan.Planner;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SourceChanges;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Plans with what the source shows of how its columns came to be as they are. */
record ColumnHistory(Observation present, List<SourceDatabase> servers) {
  /** A plan, and what it was made from. */
  record Planned(Observation seen, Plan plan) {}

  /**
   * Returns empty if it shows nothing, or the stored rows cannot follow. The table is then taken as
   * it is now.
   */
  Optional<Planned> plan() throws IOException {
    LatestSnapshot previous = present.previous();
    Provenance.Source was = previous == null ? null : previous.source();
    if (previous == null || was == null || present.periods().isEmpty()) {
      return Optional.empty();
    }
    SyncRequest request = present.request();
    FollowedTable followed =
        request.timing().full()
            ? null
            : request.changes().follow(present.table(), previous, present.periods()).orElse(null);
    TableVersion version = previous.versionOf("");
    Map<String, String> renamed =
        followed != null
            ? followed.renamed()
            : version == null || present.table().source().shardColumn() != null
                ? Map.of()
                : present.table().versionOf(present.table().first()).renamedSince(version);
    if (followed == null && renamed.isEmpty()) {
      return Optional.empty();
    }
    renamed.forEach((old, now) -> checkChoicesFollow(was, old, now));
    try {
      Observation seen = knowing(was, renamed, followed);
      Plan plan = Planner.plan(seen);
      return followed == null || followed.atPresent() || plan.goesOn()
          ? Optional.of(new Planned(seen, plan))
          : Optional.empty();
    } catch (LadleException cannotFollow) {
      // Whatever is wrong with the table as it is now, the other plan finds too.
      Tasks.checkNotStopped();
      return Optional.empty();
    }
  }

  private void checkChoicesFollow(Provenance.Source was, String old, String now) {
    ColumnChoices choices = present.request().source().columns().choices();
    was.choices().checkStaysHidden(old, now, choices);
    Set<String> ruled = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    ruled.addAll(present.request().policy().rules().columnRules().keySet());
    if (ruled.contains(was.choices().storedName(old)) && !ruled.contains(choices.storedName(now))) {
      throw new LadleException(
          "The source has renamed the column %s to %s, and --rule has only its old name. Give the"
              + " rule under the new one.",
          old, now);
    }
  }

  private Observation knowing(
      Provenance.Source was, Map<String, String> renamed, @Nullable FollowedTable followed)
      throws IOException {
    SourceChanges names = SourceChanges.renaming(renamed);
    ColumnRequest columns =
        present
            .columns()
            .knowing(
                was.mysqlTypes().keySet().stream()
                    .map(
                        name ->
                            present
                                .columns()
                                .choices()
                                .storedName(names.nameOf(was.choices().sourceName(name))))
                    .toList());
    if (followed != null) {
      // The user may have named a column already that the table has gained since.
      columns =
          columns.withChoices(
              columns
                  .choices()
                  .without(
                      columns.choices().hiddenNames().stream()
                          .filter(
                              name ->
                                  !was.choices().hiddenNames().contains(name)
                                      && present
                                          .table()
                                          .first()
                                          .relation()
                                          .find(present.columns().choices().storedName(name))
                                          .isPresent()
                                      && followed.relations().values().stream()
                                          .allMatch(
                                              relation ->
                                                  relation
                                                      .find(
                                                          present
                                                              .columns()
                                                              .choices()
                                                              .sourceName(name))
                                                      .isEmpty())
                                      && !present.columns().choices().added().containsKey(name))
                          .toList()));
    }
    SourceTable table =
        SourceTable.open(
            servers,
            present.request().source().withColumns(columns),
            present.table().mapping().style(),
            followed == null ? Map.of() : followed.relations());
    table =
        new SourceTable(
                table.shards(),
                table.source().withVersions(requireNonNull(present.table().source().versions())))
            .withMaxLengths(present.hive().maxLengths());
    return present.knowing(
        table, columns, followed == null ? names : followed.changes(was, table), followed);
  }
}
