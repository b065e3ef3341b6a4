package dev.ladle.pipeline.source;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns to copy, and what to do to them.
 *
 * @param selected empty for all
 * @param known the stored names of the columns that are not new; null if every column counts as
 *     known
 */
public record ColumnRequest(
    List<String> selected,
    ColumnChoices choices,
    @Nullable MaskKey key,
    @Nullable List<String> known) {
  public static ColumnRequest of(List<String> selected) {
    return new ColumnRequest(selected, ColumnChoices.NONE, null, null);
  }

  /** Returns the request that a manifest records. */
  public static ColumnRequest of(Provenance.Source source, @Nullable MaskKey key) {
    String fingerprint = source.choices().maskKey();
    if (fingerprint != null && (key == null || !fingerprint.equals(key.fingerprint()))) {
      throw new LadleException(
          "The copy of %s has hashed columns, and %s. Give the --mask-key-file that sync has.",
          source.table(), key == null ? "their key is missing" : "this is another key");
    }
    return new ColumnRequest(
        source.selected(), source.choices(), key, List.copyOf(source.mysqlTypes().keySet()));
  }

  public ColumnRequest knowing(@Nullable List<String> names) {
    return new ColumnRequest(selected, choices, key, names);
  }

  /** Returns the stored names for names that an option gives, which may be the source's. */
  List<String> stored(List<String> names) {
    return names.stream().map(choices::storedName).toList();
  }

  /** Returns the relation with its columns renamed, masked and added. */
  Relation shape(SourceDatabase database, Relation relation) throws IOException {
    if (choices.equals(ColumnChoices.NONE)) {
      return relation;
    }
    List<SourceColumn> columns = new ArrayList<>();
    for (SourceColumn column : relation.columns()) {
      columns.add(masked(column.named(choices.storedName(column.name())), column.name()));
    }
    for (Map.Entry<String, String> added : choices.added().entrySet()) {
      columns.add(
          masked(
              database.metadata().expression(relation, added.getKey(), added.getValue()),
              added.getKey()));
    }
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (SourceColumn column : columns) {
      if (!taken.add(column.name())) {
        throw new LadleException(
            "%s would have two columns called %s. Give --rename-column and --add-column names that"
                + " it lacks.",
            relation.name(), column.name());
      }
    }
    return relation.withColumns(columns, choices::storedName);
  }

  public SourceColumn masked(SourceColumn column, String sourceName) {
    return choices
        .maskOf(sourceName)
        .or(() -> choices.maskOf(column.name()))
        .map(
            kind ->
                kind.equals("null")
                    ? column.asNull()
                    : column.maskedBy(new Mask(kind.equals("hash") ? requireNonNull(key) : null)))
        .orElse(column);
  }

  /** Returns the names of the columns to copy, out of all that the shaped table has. */
  List<String> copied(List<String> all) {
    Stream<String> wanted =
        selected.isEmpty()
            ? all.stream().filter(name -> !isIgnored(name))
            : Stream.concat(stored(selected).stream(), choices.added().keySet().stream())
                .distinct();
    return wanted.filter(name -> !isExcluded(name)).toList();
  }

  public boolean isExcluded(String stored) {
    return choices.excludes(stored) || choices.excludes(choices.sourceName(stored));
  }

  public boolean isIgnored(String stored) {
    return choices.ignoresNew()
        && selected.isEmpty()
        && known != null
        && !choices.added().containsKey(stored)
        && !isExcluded(stored)
        && known.stream().noneMatch(stored::equalsIgnoreCase);
  }

  public ColumnRequest withChoices(ColumnChoices others) {
    return new ColumnRequest(selected, others, key, known);
  }

  /** Returns the names that the source has for a shaped table's own columns. */
  List<String> sourceNames(Relation shaped) {
    return Relation.names(shaped.columns()).stream()
        .filter(name -> !choices.added().containsKey(name))
        .map(choices::sourceName)
        .toList();
  }
}
