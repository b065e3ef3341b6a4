package dev.ladle.tables.directory;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Words;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a manifest as it is read, so that no later code meets a missing or impossible field. */
final class ManifestCheck {
  private ManifestCheck() {}

  static void check(Manifest manifest) {
    Schema schema = manifest.schema();
    require(manifest.formatVersion() >= 1, "its formatVersion is below 1");
    require(schema.size() > 0, "its list of columns is empty");
    checkColumns(manifest.sortedBy(), schema, "sortedBy");
    checkZone(manifest.format().int96Zone(), "format.int96Zone");
    require(
        manifest.files().stream().map(DataFile::name).distinct().count() == manifest.files().size(),
        "it lists a file twice");
    require(
        manifest.files().stream().allMatch(file -> file.bytes() >= 0 && file.rows() >= 0),
        "a file has a negative size");
    require(
        manifest.files().stream().allMatch(file -> file.shared() == null), "a file lies elsewhere");
    Provenance made = manifest.provenance();
    present(made.startedAt(), "provenance.startedAt");
    present(made.finishedAt(), "provenance.finishedAt");
    if (made.source() != null) {
      checkSource(made.source());
    }
    if (made.merging() != null) {
      checkMerging(made.merging(), schema);
    }
    if (made.day() != null) {
      checkDay(made.day(), made, schema);
    }
  }

  private static void checkSource(Provenance.Source source) {
    present(source.database(), "source.database");
    present(source.table(), "source.table");
    filled(source.selected(), "source.selected");
    filled(source.key(), "source.key");
    filled(source.checkColumns(), "source.checkColumns");
    filled(present(source.mysqlTypes(), "source.mysqlTypes").values(), "source.mysqlTypes");
    require(
        source.mysqlTypes().values().stream().allMatch(type -> type.matches("(?s)\\w.*")),
        "source.mysqlTypes has an empty type");
    oneOf(source.timestamps(), "source.timestamps", "int64", "int96", "string");
    oneOf(
        requireNonNullElse(source.checkUnit(), "seconds"), "source.checkUnit", "seconds", "millis");
    checkZone(source.timeZone(), "source.timeZone");
    filled(source.lengthCheck().maxLengths().values(), "source.maxLengths");
    if (source.versions() != null) {
      filled(source.versions().values(), "source.versions");
    }
  }

  private static void checkMerging(MergeRules merging, Schema schema) {
    filled(present(merging.columnRules(), "merging.rules").values(), "merging.rules");
    filled(present(merging.marks(), "merging.marks").values(), "merging.marks");
    present(merging.whenMissing(), "merging.whenMissing of keep, delete or mark");
    checkColumns(merging.marks().keySet(), schema, "merging.marks");
    checkColumns(merging.addedColumns(), schema, "merging.addedColumns");
    checkColumns(
        Stream.of(merging.changeColumn(), merging.stampColumn()).filter(Objects::nonNull).toList(),
        schema,
        "merging");
  }

  /** The next night goes on from a partition of {@code sync}, and needs all of this. */
  private static void checkDay(Provenance.Day day, Provenance made, Schema schema) {
    present(day.date(), "day.date");
    present(day.partitionColumn(), "day.partitionColumn");
    present(day.dtFormat(), "day.dtFormat");
    present(present(made.window(), "window").completeUntil(), "window.completeUntil");
    Provenance.Source source = present(made.source(), "source");
    require(!source.key().isEmpty() || made.mode() != SyncMode.MERGE, "its source.key is empty");
    checkColumns(source.key(), schema, "source.key");
    require(
        source.key().stream().allMatch(source.mysqlTypes()::containsKey),
        "its source.mysqlTypes lacks a column of the key");
  }

  private static void checkColumns(
      @Nullable Collection<String> names, Schema schema, String field) {
    for (String name : filled(names, field)) {
      require(
          schema.indexOf(name) >= 0,
          "its " + field + " names the unknown column " + Words.quoted(name));
    }
  }

  private static void checkZone(@Nullable String zone, String field) {
    try {
      ZoneId unused = ZoneId.of(requireNonNullElse(zone, "UTC"), ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      require(false, "its " + field + " is the unknown zone " + Words.quoted(String.valueOf(zone)));
    }
  }

  private static void oneOf(@Nullable String value, String field, String... allowed) {
    require(
        List.of(allowed).contains(present(value, field)),
        "its " + field + " is none of " + String.join(", ", allowed));
  }

  private static <T> Collection<T> filled(@Nullable Collection<T> values, String field) {
    Collection<T> found = present(values, field);
    require(found.stream().allMatch(Objects::nonNull), "its " + field + " holds a null");
    return found;
  }

  private static <T> T present(@Nullable T value, String field) {
    if (value == null) {
      throw new IllegalArgumentException("it has no " + field);
    }
    return value;
  }

  private static void require(boolean sound, String problem) {
    if (!sound) {
      throw new IllegalArgumentException(problem);
    }
  }

  /** Returns the root cause's message, without the parser's wrapping. */
  static String reason(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = requireNonNullElse(root.getMessage(), "");
    if (root instanceof NullPointerException && !message.matches("(it|a) .*")) {
      return "a field is missing or null";
    }
    String first = message.lines().findFirst().orElse("").replaceFirst("\\.( .*)?$", "");
    return first.length() > 200 ? first.substring(0, 200) + "..." : first;
  }
}
