package dev.ladle.pipeline.plan;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Chain;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.Masker;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Renamer;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the user's new choices of columns mean for the rows that are stored already. */
final class ColumnChanges {
  private final SourceTable table;
  private final Map<String, String> renamed = new HashMap<>();
  private final Map<String, Mask> masked = new HashMap<>();
  private final List<Column> kept = new ArrayList<>();
  private final List<Column> result = new ArrayList<>();
  private final List<String> hidden = new ArrayList<>();
  private final Set<String> recomputed = new HashSet<>();
  private final List<String> removed = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final List<String> incompatibleChanges = new ArrayList<>();
  private final Schema stored;
  private boolean rebuild;

  /** {@code was} is null for another tool's rows, which are taken to be clear. */
  ColumnChanges(
      Schema stored, Provenance.@Nullable Source was, SourceTable table, ColumnRequest request) {
    this.table = table;
    this.stored = stored;
    ColumnChoices before = was == null ? ColumnChoices.NONE : was.choices();
    ColumnChoices now = request.choices();
    for (Column column : stored.columns()) {
      String source = before.sourceName(column.name());

      // A column that Ladle added is not the source's new one of the same name.
      boolean namesake =
          was != null
              && source.equals(column.name())
              && was.mysqlTypes().keySet().stream().noneMatch(source::equalsIgnoreCase)
              && table.schema().indexOf(now.storedName(source)) >= 0;
      String name =
          !namesake && stored.indexOf(now.storedName(source)) < 0
              ? now.storedName(source)
              : column.name();
      if (!name.equals(column.name())) {
        renamed.put(column.name(), name);
      }
      String wasMask = before.maskOf(source).or(() -> before.maskOf(column.name())).orElse(null);
      String mask = now.maskOf(source).or(() -> now.maskOf(name)).orElse(null);
      if (now.added().containsKey(source)
          || (wasMask != null
              && (!wasMask.equals(mask)
                  || (wasMask.equals("hash")
                      && !Objects.equals(before.maskKey(), now.maskKey()))))) {
        recomputed.add(name);
      }
      if (request.isExcluded(name) && !before.excludes(source) && !before.excludes(column.name())) {
        removed.add(column.name());
        hidden.add(column.name());
      } else if (!Objects.equals(wasMask, mask)
          && (mask != null || table.schema().indexOf(name) >= 0)) {
        remask(new Column(name, column.type()), wasMask, mask, request);
        if (wasMask == null) {
          hidden.add(column.name());
        }
      } else {
        kept.add(new Column(name, column.type()));
        result.add(new Column(name, column.type()));
      }
      if (before.added().containsKey(source)
          && now.added().containsKey(source)
          && !before.added().get(source).equals(now.added().get(source))) {
        notes.add("the SQL of column " + name + " has changed");
      }
    }
    if (before.maskKey() != null
        && now.maskKey() != null
        && !before.maskKey().equals(now.maskKey())) {
      incompatibleChanges.add(
          "--mask-key-file holds another key, under which no hash would match the stored ones");
      rebuild = true;
    }
  }

  /**
   * Clear values are masked where they lie. Values under another mask cannot be, and become NULL.
   */
  private void remask(
      Column column, @Nullable String wasMask, @Nullable String mask, ColumnRequest request) {
    int index = table.schema().indexOf(column.name());
    boolean asText = mask != null && !mask.equals("null");
    result.add(
        new Column(
            column.name(),
            asText
                ? ColumnType.of(ColumnType.Kind.STRING)
                : wasMask == null || index < 0 ? column.type() : table.schema().type(index)));
    if (wasMask == null && asText) {
      kept.add(column);
      masked.put(column.name(), new Mask("hash".equals(mask) ? request.key() : null));
    }
    boolean ofKey = table.key().contains(column.name());
    // A mask that is lost by mistake must not let clear values through.

    if (mask == null || ofKey) {
      incompatibleChanges.add(
          "column "
              + column.name()
              + (mask == null
                  ? " was masked and is not"
                  : " is part of the key, and has a new mask"));
    } else {
      notes.add("column " + column.name() + " has a new mask");
    }
    rebuild |= ofKey;
  }

  /** Returns what turns the stored rows into rows under the new choices. */
  BatchTransform cleaner() {
    Renamer renamer = new Renamer(renamed);
    Masker masker = new Masker(masked);
    Schema clear = new Schema(kept);
    return new Chain(
        List.of(
            renamer,
            new Projection(renamer.schema(stored), clear),
            masker,
            new Projection(masker.schema(clear), new Schema(result))));
  }

  Dataset clean(Dataset rows, Location scratch, int threads) throws IOException {
    return changesRows()
        ? FormatConverter.transform(
            rows,
            cleaner(),
            Formats.DEFAULT.withInt96Zone(rows.format().int96Zone()),
            scratch,
            threads)
        : rows;
  }

  /** True if a new read of an unchanged row gives the column's stored value again. */
  boolean readsAlike(String column) {
    return !recomputed.contains(column);
  }

  boolean changesRows() {
    return !masked.isEmpty() || !kept.equals(stored.columns());
  }

  /** Returns the earlier source under the new names. */
  Provenance.Source apply(Provenance.Source was) {
    return was.renamed(name -> removed.contains(name) ? null : renamed.getOrDefault(name, name));
  }

  /** Returns the reasons why every row must be read again. */
  List<String> notes() {
    return notes;
  }

  List<String> incompatibleChanges() {
    return incompatibleChanges;
  }

  boolean needsRebuild() {
    return rebuild;
  }

  /** Says which earlier partitions still hold a column that is now excluded or masked. */
  void warnOfClearValues(List<Table> tables, Collection<SyncPeriod> replaced, Reporter reporter)
      throws IOException {
    for (Table each : hidden.isEmpty() ? List.<Table>of() : tables) {
      List<String> holding = new ArrayList<>();
      Location example = null;
      for (PeriodPartition place : each.finishedPeriods().values()) {
        Partition partition = each.read(place).orElse(null);
        if (!replaced.contains(place.period())
            && (partition == null || hidden.stream().anyMatch(name -> isClear(name, partition)))) {
          holding.add(String.join("/", place.values()));
          example = place.location();
        }
      }
      if (!holding.isEmpty()) {
        reporter.warning(
            Warning.CLEAR_VALUES,
            "The clear values of %s are still in %s of %s: %s. %s",
            String.join(", ", hidden),
            Words.count(holding.size(), "older partition"),
            each,
            holding.size() > 5
                ? "from " + holding.get(0) + " to " + holding.get(holding.size() - 1)
                : String.join(", ", holding),
            each.sharesFiles()
                ? "They stay until retention has expired every tag that holds those rows."
                    + " Directories from before it became an Iceberg table have them too, until"
                    + " you remove those."
                : String.format(
                    Locale.ROOT,
                    "Remove those, or clear each column in each, as in: ladle update %s --set"
                        + " %s=NULL --where TRUE",
                    example,
                    hidden.get(0)));
      }
    }
  }

  private static boolean isClear(String column, Partition partition) {
    Provenance.Source source = partition.provenance().source();
    ColumnChoices choices = source == null ? ColumnChoices.NONE : source.choices();
    return partition.manifest().schema().indexOf(column) >= 0
        && choices.maskOf(choices.sourceName(column)).isEmpty()
        && !choices.excludes(column);
  }
}
