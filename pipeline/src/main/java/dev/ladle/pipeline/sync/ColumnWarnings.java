package dev.ladle.pipeline.sync;

import dev.ladle.common.manifest.ColumnChoices;
import dev.ladle.common.manifest.Provenance;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks the user's choices of columns against the table. */
final class ColumnWarnings {
  private ColumnWarnings() {}

  static void report(
      SourceTable table,
      ColumnRequest request,
      Provenance.@Nullable Source was,
      Reporter reporter) {
    Relation relation = table.first().relation();
    ColumnChoices choices = request.choices();
    ColumnChoices before = was == null ? ColumnChoices.NONE : was.choices();
    Predicate<String> absent =
        name -> !Glob.isPattern(name) && relation.find(choices.storedName(name)).isEmpty();
    // A mistyped name would let the real column through. One that was right before has been dropped
    // since.

    check(choices.masks().keySet(), before.masks().keySet(), absent, "--mask", relation);
    check(
        choices.renamed().keySet(), before.renamed().keySet(), absent, "--rename-column", relation);
    choices.excluded().stream()
        .filter(absent)
        .filter(name -> !before.excluded().contains(name))
        .forEach(
            name ->
                reporter.warning(
                    Warning.NO_MATCH,
                    "--exclude-columns names %s, which %s does not have yet. Check its spelling.",
                    name,
                    relation.name()));
    List<String> ignored =
        Relation.names(relation.columns()).stream().filter(request::isIgnored).toList();
    if (!ignored.isEmpty()) {
      reporter.warning(
          Warning.NEW_COLUMN_IGNORED,
          "Leaving out the new %s. To copy that, run once with --new-columns add; to settle it,"
              + " list it in --exclude-columns.",
          (ignored.size() == 1 ? "column " : "columns ") + String.join(", ", ignored));
    }
    for (Shard shard : table.shards().size() == 1 ? List.<Shard>of() : table.shards()) {
      Map<String, String> deviations = table.deviations(shard);
      if (!deviations.isEmpty()) {
        reporter.warning(
            Warning.SHARDS,
            "The shard %s differs from others, as during an ALTER: %s. An absent column is NULL in"
                + " its rows.",
            shard.id(),
            deviations);
      }
    }
  }

  private static void check(
      Set<String> names,
      Set<String> earlier,
      Predicate<String> absent,
      String option,
      Relation relation) {
    names.stream()
        .filter(absent)
        .filter(name -> !earlier.contains(name))
        .findFirst()
        .ifPresent(name -> relation.require(List.of(name), option));
  }
}
