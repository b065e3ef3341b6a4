package dev.ladle.pipeline.status;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stored values that a table's masks and exclusions have not reached.
 *
 * @param latest the manifest that has the table's present choices
 */
public record ClearValues(Manifest latest) {
  /** Stands beside the names of the masks. */
  public static final String EXCLUDED = "excluded";

  /**
   * Returns the mask that each column still needs.
   *
   * @param own null for another tool's rows
   */
  public Map<String, String> in(Schema columns, @Nullable Manifest own) {
    ColumnChoices now = latest.choices();
    ColumnChoices then = own == null ? ColumnChoices.NONE : own.choices();
    Map<String, String> latestNames = own == null ? Map.of() : own.namesIn(latest);
    Map<String, String> needed = new LinkedHashMap<>();
    for (String column : columns.names()) {
      String source = then.sourceName(column);
      String name = latestNames.getOrDefault(column, now.storedName(source));
      List<String> names = List.of(now.sourceName(name), name, source);
      String wanted =
          names.stream().anyMatch(now::excludes)
              ? EXCLUDED
              : names.stream().flatMap(each -> now.maskOf(each).stream()).findFirst().orElse(null);
      String had =
          own == null
              ? null
              : then.excludes(source) || then.excludes(column)
                  ? "null"
                  : own.maskOf(column).orElse(null);
      boolean added = own != null && own.provenance().rules().addedColumns().contains(column);
      if (wanted != null
          && !added
          && (had == null || (leavesNothing(wanted) && !had.equals("null")))) {
        needed.put(column, wanted);
      }
    }
    return needed;
  }

  public static boolean leavesNothing(String mask) {
    return mask.equals(EXCLUDED) || mask.equals("null");
  }

  /** Returns the periods of which one of the tables holds such values. */
  public NavigableSet<SyncPeriod> periods(List<Table> tables) throws IOException {
    NavigableSet<SyncPeriod> periods = new TreeSet<>();
    for (Table table : latest.choices().hidesValues() ? tables : List.<Table>of()) {
      for (Map.Entry<PeriodPartition, List<Manifest>> versions : table.manifests().entrySet()) {
        if (versions.getValue().isEmpty()
            ? mayHold(versions.getKey())
            : versions.getValue().stream().anyMatch(own -> !in(own.schema(), own).isEmpty())) {
          periods.add(versions.getKey().period());
        }
      }
    }
    return periods;
  }

  /** Another tool's text does not say which columns it has. */
  public boolean mayHold(PeriodPartition foreign) throws IOException {
    try {
      return !in(
              Tables.data(
                      foreign.location(),
                      "The partition",
                      ForeignText.UNDESCRIBED.withNestedAsText())
                  .schema(),
              null)
          .isEmpty();
    } catch (LadleException undescribed) {
      Tasks.checkNotStopped();
      return true;
    }
  }
}
