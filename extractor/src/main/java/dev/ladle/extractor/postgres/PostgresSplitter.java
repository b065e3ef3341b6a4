package dev.ladle.extractor.postgres;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.read.JdbcSplitter;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.split.SplitSizes;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a read by key, by pages and by partition. Pages need one snapshot, since an updated row
 * moves, so only a plan has them.
 */
final class PostgresSplitter extends JdbcSplitter {
  // Before this version, a range of pages scans the whole table.

  private static final int FIRST_WITH_PAGE_RANGES = 140_000;
  private static final double ORDERLY = 0.5;
  private static final String LEAVES =
      """
      SELECT format('%I.%I', nspname, relname), pg_relation_size(c.oid) / current_setting('block_size')::int,
        has_table_privilege(c.oid, 'SELECT') AND NOT relrowsecurity, c.oid <> ?::regclass
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'm') AND (c.oid = ?::regclass OR c.oid IN (SELECT relid FROM pg_partition_tree(?::regclass)))
      ORDER BY c.oid\
      """;

  /** A table that holds rows: a partition, or else the table itself. */
  private record Leaf(String name, long pages, boolean readable, boolean partition) {}

  PostgresSplitter(JdbcPool database, SourceMetadata metadata, SplitSizes sizes) {
    super(database, metadata, sizes);
  }

  @Override
  public String selectList(RowMapping mapping) {
    return mapping.columns().stream().map(WireForm::select).collect(joining(", "));
  }

  // A cut travels as the server's own text, which it reads back as the same value.

  @Override
  protected Sql.Value.Kind cutKind(SourceColumn column) {
    return column.type().family() == SourceType.Family.INTEGER
        ? Sql.Value.Kind.NUMBER
        : Sql.Value.Kind.TEXT;
  }

  @Override
  protected @Nullable String cutText(ResultSet row, int position, SourceColumn column)
      throws SQLException {
    return row.getString(position);
  }

  @Override
  protected Selection sampled(Selection selection, long rows, int points) {
    double share = Math.min(1, (double) points / Math.max(1, rows));
    Relation relation = selection.relation();
    // Whole pages are far cheaper to draw than rows, but each holds only a few distinct places.

    return relation.isTransactional() && selection.isWhole() && share < 0.001
        ? Selection.all(
            relation.readFrom(
                relation.from()
                    + " TABLESAMPLE SYSTEM ("
                    + BigDecimal.valueOf(share * 10_000).toPlainString()
                    + ")"))
        : selection.and(Sql.of("random() < " + BigDecimal.valueOf(share).toPlainString()));
  }

  @Override
  protected List<Sql> sampledRanges(
      Selection selection, List<SourceColumn> by, long rows, int parts) {
    List<SourceColumn> ordered =
        by.stream()
            .map(
                column ->
                    PostgresType.isMoney(column.type())
                        ? SourceColumn.computed(
                            column.name(),
                            WireForm.NUMERIC.cast(column.sql()),
                            PostgresType.parse("numeric"))
                        : column)
            .toList();
    return rangesOf(ordered).around(sample(selection, ordered, rows, parts));
  }

  @Override
  public ReadPlan plan(
      Selection selection,
      RowMapping mapping,
      List<SourceColumn> splitBy,
      ReadPlan.FileCount files) {
    Relation relation = selection.relation();
    long rows = metadata.estimate(selection);
    boolean byKey = Relation.names(splitBy).equals(relation.naturalKey());
    int parts = sizes.splits(relation, rows, true, files);
    if (parts < 2
        || !relation.isTransactional()
        || !(splitBy.isEmpty() || (byKey && selection.isWhole()))) {
      return sizes.share(
          statements(selection, mapping, ranges(selection, splitBy, rows, files)),
          relation,
          rows,
          files);
    }
    String name = relation.from();
    List<Leaf> leaves =
        database.list(
            PostgresMetadata.catalog(LEAVES, name, name, name),
            row ->
                new Leaf(row.getString(1), row.getLong(2), row.getBoolean(3), row.getBoolean(4)));
    long pages = Math.max(1, leaves.stream().mapToLong(Leaf::pages).sum());
    if (leaves.isEmpty() || !leaves.stream().allMatch(leaf -> leaf.partition && leaf.readable)) {
      return sizes.share(
          statements(
              selection,
              mapping,
              within(
                  selection,
                  name,
                  splitBy,
                  rows,
                  leaves.stream().mapToLong(Leaf::pages).max().orElse(0),
                  parts)),
          relation,
          rows,
          files);
    }
    List<Sql> splits = new ArrayList<>();
    for (Leaf leaf :
        leaves) { // The parent may have lost or gained a partition by the time that the split runs.

      Selection own =
          new Selection(
              relation.readFrom(leaf.name + " AS " + PostgresText.quote(relation.name())),
              selection.condition());
      double share = (double) leaf.pages / pages;
      splits.addAll(
          statements(
              own.and(
                  PostgresMetadata.catalog(
                      "?::regclass IN (SELECT relid FROM pg_partition_ancestors(?::regclass))",
                      name,
                      leaf.name)),
              mapping,
              within(
                  own,
                  leaf.name,
                  splitBy,
                  (long) (rows * share),
                  leaf.pages,
                  (int) Math.round(parts * share))));
    }
    String known =
        leaves.stream()
            .map(leaf -> PostgresText.literal(leaf.name))
            .collect(joining(", ", "ARRAY[", "]::regclass[]::oid[]"));
    splits.addAll(
        statements(
            selection,
            mapping,
            List.of(
                PostgresMetadata.catalog(
                        "EXISTS (SELECT FROM pg_partition_tree(?::regclass) WHERE isleaf AND relid"
                            + " <> ALL (",
                        name)
                    .then(known + ")) AND tableoid <> ALL (" + known + ")"))));
    return sizes.share(splits, relation, rows, files);
  }

  /**
   * Ranges of a key whose rows lie scattered would each visit every page, so pages serve there too.
   */
  private List<Sql> within(
      Selection selection, String table, List<SourceColumn> key, long rows, long pages, int parts) {
    if (parts < 2) {
      return List.of(Sql.TRUE);
    }
    boolean byPages =
        database.one(
            PostgresMetadata.catalog(
                "SELECT current_setting('server_version_num')::int >= "
                    + FIRST_WITH_PAGE_RANGES
                    + " AND ("
                    + key.isEmpty()
                    + " OR EXISTS (SELECT FROM pg_stats WHERE (schemaname, tablename) = (SELECT"
                    + " nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid ="
                    + " relnamespace WHERE c.oid = ?::regclass) AND attname = ? AND"
                    + " abs(correlation) < "
                    + ORDERLY
                    + "))",
                table,
                key.isEmpty() ? "" : key.get(0).name()),
            row -> row.getBoolean(1));
    if (!byPages) {
      return key.isEmpty() ? List.of(Sql.TRUE) : ranges(selection, key, rows, parts);
    }
    SourceColumn place =
        new SourceColumn(
            "ctid",
            "ctid",
            PostgresType.parse("other tid"),
            false,
            "",
            "",
            SourceColumn.Stamping.NEVER);
    return rangesOf(List.of(place))
        .around(
            IntStream.range(1, parts)
                .mapToLong(part -> pages * part / parts)
                .filter(page -> page > 0)
                .distinct()
                .mapToObj(page -> List.of("(" + page + ",0)"))
                .toList());
  }
}
