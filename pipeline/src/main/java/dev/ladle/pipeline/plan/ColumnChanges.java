package dev.ladle.pipeline.plan;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Chain;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.Masker;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Renamer;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.SourceTimes;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SourceChanges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the user's new choices of columns, and the source's changes of them, mean for the rows that
 * are stored already.
 */
public final class ColumnChanges {
  private final Schema read;
  private final List<String> key;
  private final Map<String, String> renamed = new HashMap<>();
  private final Map<String, Mask> masked = new HashMap<>();
  private final List<Column> kept = new ArrayList<>();
  private final List<Column> result = new ArrayList<>();
  private final List<String> hidden = new ArrayList<>();
  private final Set<String> recomputed = new HashSet<>();
  private final List<String> removed = new ArrayList<>();
  private final List<TableChange> changes = new ArrayList<>();
  private final Schema stored;
  private final SourceChanges ofSource;
  private final Provenance.@Nullable Source was;

  /**
   * @param was null for another tool's rows, which are taken to be clear
   * @param read the columns that are now read
   */
  public ColumnChanges(
      Schema stored,
      Provenance.@Nullable Source was,
      Schema read,
      List<String> key,
      ColumnRequest request) {
    this(stored, was, read, key, request, SourceChanges.NONE);
  }

  public ColumnChanges(
      Schema stored,
      Provenance.@Nullable Source was,
      Schema read,
      List<String> key,
      ColumnRequest request,
      SourceChanges ofSource) {
    this.ofSource = ofSource;
    this.read = read;
    this.key = key;
    this.stored = stored;
    this.was = was;
    ColumnChoices before = was == null ? ColumnChoices.NONE : was.choices();
    ColumnChoices now = request.choices();
    for (Column column : stored.columns()) {
      String former = before.sourceName(column.name());
      boolean wasRead = was != null && was.mysqlTypes().containsKey(column.name());
      String source = wasRead ? ofSource.nameOf(former) : former;
      if (ofSource.dropped().contains(column.name())
          || ofSource.cleared().contains(column.name())) {
        drop(column, request);
        continue;
      }

      // A column that Ladle added is not the source's new one of the same name.
      boolean namesake =
          was != null
              && !wasRead
              && source.equals(column.name())
              && was.mysqlTypes().keySet().stream().noneMatch(source::equalsIgnoreCase)
              && read.indexOf(now.storedName(source)) >= 0;
      String name =
          !source.equals(former) || (!namesake && isFree(now.storedName(source), now))
              ? now.storedName(source)
              : column.name();
      if (!name.equals(column.name())) {
        renamed.put(column.name(), name);
        changes.add(new TableChange.Renamed(column.name(), name, !source.equals(former)));
      }
      String wasMask = before.maskOf(former).or(() -> before.maskOf(column.name())).orElse(null);
      String mask = now.maskOf(source).or(() -> now.maskOf(name)).orElse(null);
      if (now.added().containsKey(source)
          || (wasMask != null
              && (!wasMask.equals(mask)
                  || (wasMask.equals("hash")
                      && !Objects.equals(before.maskKey(), now.maskKey()))))) {
        recomputed.add(name);
      }
      if (request.isExcluded(name) && !before.excludes(former) && !before.excludes(column.name())) {
        removed.add(column.name());
        changes.add(new TableChange.Excluded(column.name()));
        hidden.add(column.name());
      } else if (!Objects.equals(wasMask, mask) && (mask != null || read.indexOf(name) >= 0)) {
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
        changes.add(new TableChange.Restated("the SQL of column " + name + " has changed", false));
      }
    }
    ofSource.added().forEach(name -> result.add(new Column(name, read.type(read.indexOf(name)))));
    if (result.stream().map(column -> column.name().toLowerCase(Locale.ROOT)).distinct().count()
        < result.size()) {
      throw new LadleException(
          "A column of the source has taken the name of a stored one. Run once with --full.");
    }
    if (before.maskKey() != null
        && now.maskKey() != null
        && !before.maskKey().equals(now.maskKey())) {
      changes.add(
          new TableChange.Setting(
              "--mask-key-file holds another key, under which no hash would match the stored ones",
              TableChange.Cost.FRESH_START,
              false));
    }
  }

  /**
   * True if no stored column has this name, or the source's column that has it now gets another.
   */
  private boolean isFree(String name, ColumnChoices now) {
    if (stored.indexOf(name) < 0) {
      return true;
    }
    String holder = stored.name(stored.indexOf(name));
    return was != null
        && was.mysqlTypes().containsKey(holder)
        && !now.storedName(ofSource.nameOf(was.choices().sourceName(holder)))
            .equalsIgnoreCase(name);
  }

  private void drop(Column column, ColumnRequest request) {
    if (ofSource.cleared().contains(column.name())) {
      result.add(column);
    } else {
      removed.add(column.name());
    }
    if (request.isExcluded(column.name())) {
      hidden.add(column.name());
    }
  }

  /**
   * Clear values are masked where they lie. Values under another mask cannot be, and become NULL.
   */
  private void remask(
      Column column, @Nullable String wasMask, @Nullable String mask, ColumnRequest request) {
    int index = read.indexOf(column.name());
    boolean asText = mask != null && !mask.equals("null");
    result.add(
        new Column(
            column.name(),
            asText
                ? ColumnType.of(ColumnType.Kind.STRING)
                : wasMask == null || index < 0 ? column.type() : read.type(index)));
    if (wasMask == null && asText) {
      kept.add(column);
      masked.put(column.name(), new Mask("hash".equals(mask) ? request.key() : null));
    }
    changes.add(new TableChange.Masked(column.name(), mask, key.contains(column.name())));
  }

  /** Returns what turns the stored rows into rows under the new choices. */
  BatchTransform cleaner(@Nullable String int96Zone) {
    Schema survivors =
        new Schema(
            stored.columns().stream()
                .filter(column -> !ofSource.dropped().contains(column.name()))
                .toList());
    Renamer renamer = new Renamer(renamed);
    Map<String, Mask> masks = new HashMap<>();
    for (Column column : stored.columns()) {
      String name = renamed.getOrDefault(column.name(), column.name());
      if (masked.containsKey(name)) {
        masks.put(
            name,
            new Mask(
                masked.get(name).key(),
                SourceTimes.of(column.name(), column.type(), was, int96Zone)));
      }
    }
    Masker masker = new Masker(masks);
    Schema clear = new Schema(kept);
    return new Chain(
        List.of(
            new Projection(stored, survivors),
            renamer,
            new Projection(renamer.schema(survivors), clear),
            masker,
            new Projection(masker.schema(clear), new Schema(result)),
            new FilledColumns(ofSource.filled(), Formats.DEFAULT.withInt96Zone(int96Zone))));
  }

  public Dataset clean(Dataset rows, Location scratch, int threads) throws IOException {
    // Values that are now hidden must leave the files.
    boolean keepsValues =
        hidden.isEmpty()
            && ofSource.filled().isEmpty()
            && changes.stream().noneMatch(TableChange.Masked.class::isInstance);
    Optional<Dataset> evolved =
        keepsValues && changesRows() && rows.schema().equals(stored)
            ? rows.evolved(new Schema(result), this::originOf)
            : Optional.empty();
    if (evolved.isPresent()) {
      return evolved.get();
    }
    if (onlyRenames()
        && rows.schema().equals(stored)
        && rows.hasRowGroups()
        && rows.sortedBy().stream()
            .allMatch(name -> stored.indexOf(name) == new Schema(result).indexOf(name))) {
      return FormatConverter.relabel(rows, new Schema(result), scratch, threads);
    }
    return changesRows()
        ? FormatConverter.transform(
            rows,
            cleaner(rows.format().int96Zone()),
            Formats.DEFAULT.withInt96Zone(rows.format().int96Zone()),
            scratch,
            threads)
        : rows;
  }

  private @Nullable String originOf(String column) {
    return stored.names().stream()
        .filter(name -> column.equals(nameOf(name)) && !ofSource.cleared().contains(name))
        .findFirst()
        .orElse(null);
  }

  private boolean onlyRenames() {
    return !renamed.isEmpty()
        && masked.isEmpty()
        && ofSource.filled().isEmpty()
        && kept.size() == stored.size()
        && kept.equals(result);
  }

  /** True if a new read of an unchanged row gives the column's stored value again. */
  public boolean readsAlike(String column) {
    return !recomputed.contains(column);
  }

  public boolean changesRows() {
    return !masked.isEmpty() || !ofSource.filled().isEmpty() || !kept.equals(stored.columns());
  }

  /** Returns the earlier source under the new names. */
  Provenance.Source apply(Provenance.Source was) {
    Provenance.Source now = was.renamed(this::nameOf);
    TableVersion version = now.versions() == null ? null : now.versions().get("");
    return version == null
        ? now
        : now.withVersions(Map.of("", version.renamed(ofSource.renamed())));
  }

  public SourceChanges ofSource() {
    return ofSource;
  }

  /** Returns null for a stored column that is now excluded or dropped. */
  @Nullable String nameOf(String column) {
    return removed.contains(column) ? null : renamed.getOrDefault(column, column);
  }

  TableChanges changes() {
    return new TableChanges(changes);
  }

  /** Returns the stored columns whose clear values are now masked or excluded. */
  public List<String> newlyHidden() {
    return hidden;
  }
}
