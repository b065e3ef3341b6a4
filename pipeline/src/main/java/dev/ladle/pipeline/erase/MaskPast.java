package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Closer;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.run.SyncCatalog;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.status.ClearValues;
import dev.ladle.tables.Rewrite;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a table's present masks and exclusions to all of its periods. It needs no database.
 *
 * @param asked the choices that the options give, which the table must have taken over
 * @param text describes another tool's partitions
 */
public record MaskPast(
    SyncCatalog catalog, ColumnRequest asked, ForeignText text, RunContext context) {
  /** A dry run takes no lock, and only counts. */
  public Receipt run(boolean dryRun) throws IOException {
    StoredCopy copy = new StoredCopy(catalog, text, context);
    try (Closer locks = new Closer()) {
      LatestSnapshot snapshot = copy.open(dryRun ? null : locks);
      Manifest latest = snapshot == null ? null : snapshot.published().manifest();
      copy.snapshots().checkUntouched(false, context.reporter());
      if (latest != null) {
        checkTakenOver(latest);
      }
      if (latest == null || !latest.choices().hidesValues()) {
        return new Receipt(List.of(), 0, 0, Set.of(), List.of());
      }
      ClearValues clear = new ClearValues(latest);
      List<String> beyondReach = copy.beyondReach();
      List<StoredPeriod> all = copy.periods(clear::mayHold);
      List<StoredPeriod> periods =
          all.stream()
              .filter(period -> period.manifest() == null || !masksOf(period, clear).isEmpty())
              .toList();
      if (!dryRun) {
        copy.rewrite(periods, period -> rewrite(period, clear));
        copy.removeRemains();
        for (SyncPeriod left : clear.periods(copy.tables())) {
          throw new LadleException(
              "The erasure is not finished, because %s still holds clear values. Run it again.",
              left);
        }
      }
      return new Receipt(
          periods.stream()
              .map(
                  period ->
                      new Receipt.Period(
                          period.place().location().toString(),
                          period.place().period().toString(),
                          period.rows().rows(),
                          0,
                          0,
                          period.rows().files().size(),
                          List.copyOf(masksOf(period, clear).keySet())))
              .toList(),
          0,
          0,
          Set.of(),
          Stream.concat(
                  (dryRun ? beyondReach : copy.beyondReach()).stream(),
                  new BlindSpots(latest, all).ofMasks().stream())
              .toList());
    }
  }

  private void checkTakenOver(Manifest latest) {
    ColumnChoices stored = latest.choices();
    for (String column : latest.schema().names()) {
      String source = stored.sourceName(column);
      if (asked.choices().hides(source)
          && !stored.hides(source)
          && !latest.provenance().rules().addedColumns().contains(column)) {
        throw new LadleException(
            "The latest period does not hide the column %s yet. Run ladle sync --force with these"
                + " options first.",
            column);
      }
    }
    // This fails unless it is the key of the stored hashes.
    ColumnRequest.of(requireNonNull(latest.provenance().source()), asked.key());
  }

  /** A hash that could join nothing is not made. */
  private static Map<String, String> masksOf(StoredPeriod period, ClearValues clear) {
    Manifest own = period.manifest();
    Manifest latest = clear.latest();
    Schema schema = period.rows().schema();
    boolean otherKey =
        own != null
            && own.choices().maskKey() != null
            && !own.choices().maskKey().equals(latest.choices().maskKey());
    UnaryOperator<String> names = CommonColumns.names(own, latest);
    Map<String, String> masks = clear.in(schema, own);
    masks.replaceAll(
        (column, mask) -> {
          // Iceberg has no id under which a column that is gone could become text.
          boolean noPlace =
              period.table().format() == TableFormat.ICEBERG
                  && !schema.type(schema.indexOf(column)).isText()
                  && latest.schema().indexOf(names.apply(column)) < 0;
          return !ClearValues.leavesNothing(mask) && (noPlace || (otherKey && mask.equals("hash")))
              ? "null"
              : mask;
        });
    return masks;
  }

  private Rewrite rewrite(StoredPeriod period, ClearValues clear) {
    Map<String, String> masks = masksOf(period, clear);
    Provenance made = period.erased(context.clock());
    Provenance.Source was =
        requireNonNullElseGet(
            made.source(),
            () ->
                requireNonNull(clear.latest().provenance().source())
                    .withChoices(ColumnChoices.NONE));
    // Text is read by position, and a manifest needs its key and its marks.
    Set<String> dropped =
        masks.keySet().stream()
            .filter(
                column ->
                    ClearValues.EXCLUDED.equals(masks.get(column))
                        && period.rows().format().matchesColumnsByName()
                        && !was.key().contains(column)
                        && !made.rules().marks().containsKey(column)
                        && masks.size() < period.rows().schema().size())
            .collect(toSet());
    Provenance.Source now =
        was.renamed(
                column ->
                    ClearValues.EXCLUDED.equals(masks.get(column)) && !was.key().contains(column)
                        ? null
                        : column)
            .withChoices(with(was.choices(), masks, clear.latest().choices().maskKey()));
    return new Rewrite(
        period.place(),
        period.rows(),
        period.datasets().stream()
            .filter(data -> data.schema().names().stream().anyMatch(masks::containsKey))
            .flatMap(data -> data.files().stream())
            .map(DataFile::name)
            .collect(toSet()),
        data ->
            new LateMasks(
                data.schema(),
                masks,
                dropped,
                new StoredValues(period.manifest(), data.format()),
                asked.key()),
        made.withRead(now, made.window()));
  }

  private static ColumnChoices with(
      ColumnChoices was, Map<String, String> applied, @Nullable String key) {
    List<String> excluded = new ArrayList<>(was.excluded());
    Map<String, String> masks = new TreeMap<>(was.masks());
    applied.forEach(
        (column, mask) -> {
          masks
              .keySet()
              .removeIf(
                  name ->
                      name.equalsIgnoreCase(column)
                          || name.equalsIgnoreCase(was.sourceName(column)));
          if (mask.equals(ClearValues.EXCLUDED)) {
            excluded.add(was.sourceName(column));
          } else {
            masks.put(was.sourceName(column), mask);
          }
        });
    return new ColumnChoices(
        excluded,
        was.ignoresNew(),
        masks,
        applied.containsValue("hash") ? key : masks.containsValue("hash") ? was.maskKey() : null,
        was.renamed(),
        was.added());
  }
}
