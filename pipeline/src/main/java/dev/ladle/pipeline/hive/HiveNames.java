package dev.ladle.pipeline.hive;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.tables.hive.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Hive tables that show one source table. A null name means that there is no such table. */
public record HiveNames(
    @Nullable TableName snapshots, @Nullable TableName increments, @Nullable TableName latest) {
  private static final String NONE = "none";

  /**
   * The names as the user gave them, with {@code {database}} and {@code {table}} in them. A null
   * one has its default.
   */
  public record Patterns(
      @Nullable String database,
      @Nullable String snapshots,
      @Nullable String increments,
      @Nullable String latest) {
    /**
     * {@code sourceDatabase} is asked only if a pattern needs it and {@code table} does not start
     * with it.
     */
    public HiveNames fill(String table, Supplier<String> sourceDatabase) {
      String[] parts = table.split("\\.", 2);
      UnaryOperator<String> filled =
          pattern -> {
            String name = pattern.replace("{table}", parts[parts.length - 1].replace('.', '_'));
            return name.contains("{database}")
                ? name.replace("{database}", parts.length == 2 ? parts[0] : sourceDatabase.get())
                : name;
          };
      // Without --hive-database, a name that has no database goes beside one that has.

      String home =
          database != null
              ? filled.apply(database)
              : Stream.of(snapshots, increments, latest)
                  .filter(pattern -> pattern != null && pattern.contains("."))
                  .findFirst()
                  .map(pattern -> parse(filled.apply(pattern), "default").database())
                  .orElse("default");
      String bare = table.replace('.', '_');
      TableName ofSnapshots =
          name(snapshots, filled, home, () -> new TableName(home, "dwd_" + bare));
      return new HiveNames(
          ofSnapshots,
          name(increments, filled, home, () -> new TableName(home, "ods_" + bare)),
          name(
              latest,
              filled,
              ofSnapshots == null ? home : ofSnapshots.database(),
              () -> ofSnapshots == null ? null : ofSnapshots.latest()));
    }
  }

  public HiveNames {
    List<TableName> names =
        Stream.of(snapshots, increments, latest).filter(Objects::nonNull).toList();
    if (Set.copyOf(names).size() < names.size()) {
      throw new UsageException("The Hive tables %s must differ. Give each its own name.", names);
    }
    if (latest != null && snapshots == null) {
      throw new UsageException(
          "--hive-latest-table shows a partition of --hive-snapshot-table, which is none. Name that"
              + " too, or leave it out.");
    }
  }

  private static @Nullable TableName name(
      @Nullable String pattern,
      UnaryOperator<String> filled,
      String database,
      Supplier<@Nullable TableName> otherwise) {
    return pattern == null
        ? otherwise.get()
        : pattern.strip().equalsIgnoreCase(NONE) ? null : parse(filled.apply(pattern), database);
  }

  private static TableName parse(String name, String database) {
    if (!name.strip().replace("`", "").matches("(\\w{1,128}\\.)?\\w{1,128}")) {
      throw new UsageException(
          "Hive does not accept the name %s. Write it as in 'dwd.{table}_df', with ASCII letters,"
              + " digits and underscores; only {database} and {table} are filled in.",
          Words.quoted(name));
    }
    return TableName.parse(name, database);
  }
}
