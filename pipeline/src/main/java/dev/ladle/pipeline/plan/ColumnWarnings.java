package dev.ladle.pipeline.plan;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks the user's choices of columns against the table. */
final class ColumnWarnings {
  private ColumnWarnings() {}

  static void report(
      SourceTable table,
      ColumnRequest request,
      Provenance.@Nullable Source was,
      Schema stored,
      Reporter reporter) {
    Relation relation = table.first().relation();
    ColumnChoices choices = request.choices();
    ColumnChoices before = was == null ? ColumnChoices.NONE : was.choices();
    Predicate<String> absent =
        name -> !Glob.isPattern(name) && relation.find(choices.storedName(name)).isEmpty();
    // A mistyped name would let the real column through. One that was right before has been dropped
    // since.

    Predicate<String> nowhere = absent.and(name -> stored.indexOf(name) < 0);
    check(choices.masks().keySet(), before.masks().keySet(), nowhere, "--mask", relation);
    check(choices.excluded(), before.excluded(), nowhere, "--exclude-columns", relation);
    check(
        choices.renamed().keySet(), before.renamed().keySet(), absent, "--rename-column", relation);

    List<String> ignored =
        Relation.names(relation.columns()).stream().filter(request::isIgnored).toList();
    if (!ignored.isEmpty()) {
      reporter.warning(
          Warning.NEW_COLUMN_IGNORED,
          "Leaving out the new %s. To copy that, change to --new-columns add; to settle it,"
              + " list it in --exclude-columns.",
          (ignored.size() == 1 ? "column " : "columns ") + String.join(", ", ignored));
    }
    for (Shard shard : table.shards().size() == 1 ? List.<Shard>of() : table.shards()) {
      Map<String, String> deviations = table.deviations(shard);
      if (!deviations.isEmpty()) {
        reporter.warning(
            Warning.SHARDS,
            "The shard %s differs from others, as during an ALTER: %s.%s",
            shard.id(),
            deviations.entrySet().stream()
                .map(column -> column.getKey() + " is " + column.getValue())
                .collect(Collectors.joining(", ")),
            deviations.containsValue("absent") ? " An absent column is NULL in its rows." : "");
      }
    }
  }

  private static void check(
      Collection<String> names,
      Collection<String> earlier,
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
