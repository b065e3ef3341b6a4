package dev.ladle.pipeline.run;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Says which earlier partitions still hold a column that is now excluded or masked. */
final class ClearValues {
  private ClearValues() {}

  static void warn(
      List<String> hidden, Table table, Collection<SyncPeriod> replaced, Reporter reporter)
      throws IOException {
    List<PeriodPartition> holding = new ArrayList<>();
    for (PeriodPartition place : table.state().readFinished().values()) {
      Partition partition = table.read(place).orElse(null);
      if (!replaced.contains(place.period())
          && (partition == null || hidden.stream().anyMatch(name -> isClear(name, partition)))) {
        holding.add(place);
      }
    }
    if (holding.isEmpty()) {
      return;
    }
    List<String> names = holding.stream().map(place -> String.join("/", place.values())).toList();
    reporter.warning(
        Warning.CLEAR_VALUES,
        "The clear values of %s are still in %s of %s: %s. %s",
        String.join(", ", hidden),
        Words.count(names.size(), "older partition"),
        table,
        names.size() > 5
            ? "from " + names.get(0) + " to " + names.get(names.size() - 1)
            : String.join(", ", names),
        table.format() == TableFormat.ICEBERG
            ? "They stay until retention has expired every tag that holds those rows. Directories"
                + " from before it became an Iceberg table have them too, until you remove those."
            : String.format(
                Locale.ROOT,
                "Remove those, or clear each column in each, as in: ladle update %s --set %s=NULL"
                    + " --where TRUE",
                holding.get(holding.size() - 1).location(),
                hidden.get(0)));
  }

  private static boolean isClear(String column, Partition partition) {
    Provenance.Source source = partition.provenance().source();
    ColumnChoices choices = source == null ? ColumnChoices.NONE : source.choices();
    return partition.manifest().schema().indexOf(column) >= 0
        && choices.maskOf(choices.sourceName(column)).isEmpty()
        && !choices.excludes(column);
  }
}
