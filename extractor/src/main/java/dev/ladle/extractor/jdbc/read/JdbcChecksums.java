package dev.ladle.extractor.jdbc.read;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.BucketSums;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.FetchAll;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.split.RangeBuckets;
import java.io.IOException;
import java.sql.Types;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The statements of a comparison in standard SQL, which has no hash. Every bucket therefore
 * differs, and is fetched.
 */
public class JdbcChecksums implements Checksums {
  protected final JdbcPool database;
  private final SourceDatabase source;
  private final JdbcSplitter splitter;

  public JdbcChecksums(JdbcPool database, SourceDatabase source, JdbcSplitter splitter) {
    this.database = database;
    this.source = source;
    this.splitter = splitter;
  }

  @Override
  public boolean hashesOnServer() {
    return false;
  }

  @Override
  public RowHash hash(RowMapping mapping) {
    return new FetchAll(this).hash(mapping);
  }

  @Override
  public final Buckets rangeBuckets(List<SourceColumn> columns, Batch cuts) {
    return new RangeBuckets(splitter.rangesOf(columns), cuts);
  }

  @Override
  public Buckets hashBuckets(long rows, RowMapping key, List<Sql> splits) {
    return new FetchAll(this).hashBuckets(rows, key, splits);
  }

  @Override
  public BucketSums sum(
      Selection rows, RowHash hash, Buckets buckets, ReadOptions options, Engine.Attempt attempt)
      throws IOException {
    return new FetchAll(this).sum(rows, hash, buckets, options, attempt);
  }

  @Override
  public Sql select(Selection rows, RowMapping mapping, Sql integer) {
    return rows.select(Sql.of(splitter.selectList(mapping) + ", ").then(integer));
  }

  @Override
  public final List<KeyMatch> matchKeys(
      Selection rows, RowMapping key, Batch asked, Reporter reporter) throws IOException {
    Batch keys = new Key(asked.schema(), Relation.names(key.columns())).of(asked);
    List<Sql> conditions = keyConditions(key, asked);
    return source.read(
        reporter,
        reader -> {
          List<KeyMatch> matches = new ArrayList<>();
          for (int i = 0; i < keys.size(); i++) {
            int row = i;
            Batch found = new Batch(keys.schema());
            reader.read(
                List.of(rows.and(conditions.get(row)).select(splitter.selectList(key))),
                key,
                found,
                bytes -> {
                  // Only a collated column's condition is sure to be exact.

                  if (IntStream.range(0, key.columns().size())
                      .allMatch(
                          column ->
                              key.columns().get(column).isCollated()
                                  || keys.column(column).same(row, found.column(column), 0))) {
                    matches.add(new KeyMatch(row, found.copy(0, 1)));
                  }
                  found.clear();
                });
          }
          return matches;
        });
  }

  @Override
  public final List<Sql> keyConditions(RowMapping key, Batch asked) {
    Batch keys = new Key(asked.schema(), Relation.names(key.columns())).of(asked);
    return IntStream.range(0, keys.size())
        .mapToObj(
            row ->
                Sql.all(
                        IntStream.range(0, key.columns().size())
                            .mapToObj(
                                column ->
                                    condition(key.columns().get(column), keys.column(column), row))
                            .toList())
                    .inBrackets())
        .toList();
  }

  /** It is true for every row where the stored value may not be the source's exactly. */
  private Sql condition(SourceColumn column, Vector values, int row) {
    ColumnType stored = values.type();
    if (values.isNull(row) || column.isMasked()) {
      return Sql.TRUE;
    }
    Sql.Value value =
        switch (column.type().family()) {
          case INTEGER, DECIMAL ->
              stored.integerBits() > 0 || stored.kind() == ColumnType.Kind.DECIMAL
                  ? new Sql.Value(Sql.Value.Kind.NUMBER, Decimals.get(values, row).toPlainString())
                  : stored.kind() == ColumnType.Kind.STRING && isComparable(column.type())
                      ? new Sql.Value(Sql.Value.Kind.TEXT, ValuePrinter.show(values, row))
                      : null;
          case TEXT, ENUM, JSON ->
              stored.kind() == ColumnType.Kind.STRING && isComparable(column.type())
                  ? new Sql.Value(Sql.Value.Kind.TEXT, ValuePrinter.show(values, row))
                  : null;
          case DATE ->
              stored.kind() == ColumnType.Kind.DATE
                  ? new Sql.Value(
                      Sql.Value.Kind.DATE, LocalDate.ofEpochDay(values.value(row)).toString())
                  : null;
          case BINARY ->
              column.type().jdbcType() == Types.BLOB
                  ? null
                  : new Sql.Value(
                      Sql.Value.Kind.BYTES, HexFormat.of().formatHex(values.bytes(row)));
          default -> null;
        };
    return value == null ? Sql.TRUE : database.dialect().compare(column, "=", value);
  }

  /** True if the server compares values of this type with their text. */
  protected boolean isComparable(SourceType text) {
    return text.jdbcType() == Types.CHAR || text.jdbcType() == Types.VARCHAR;
  }
}
