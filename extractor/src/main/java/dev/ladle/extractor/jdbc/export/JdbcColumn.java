package dev.ladle.extractor.jdbc.export;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.export.ExportColumn;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Zone;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;

/** Makes the values that JDBC takes for one column. */
public class JdbcColumn extends ExportColumn {
  public JdbcColumn(SourceColumn column, ColumnType source, Zone zone) {
    super(column, source, zone);
  }

  @Override
  protected Object convert(Vector from, int row)
      throws UnfitException, ValueParser.BadValueException {
    SourceType type = column().type();
    return switch (type.family()) {
      case INTEGER, YEAR ->
          from.type().integerBits() > 0
              ? BigDecimal.valueOf(from.value(row))
              : whole(number(from, row));
      case BIT -> truth(number(from, row));
      case DECIMAL -> type.size() == 0 ? number(from, row) : atScale(number(from, row));
      case FLOAT -> single(from, row);
      case DOUBLE -> floating(from, row);
      case DATE ->
          from.type().kind() == ColumnType.Kind.DATE
              ? LocalDate.ofEpochDay(from.value(row))
              : Days.wallClock(kept(wallClock(from, row))).toLocalDate();
      case DATETIME -> Days.wallClock(kept(wallClock(from, row)));
      case TIMESTAMP ->
          JdbcType.keepsOffset(type) && from.type().isText()
              ? text(from, row)
              : Days.wallClock(cut(instant(from, row))).atOffset(ZoneOffset.UTC);
      case TIME -> LocalTime.parse(time(from, row));
      case TEXT, ENUM, JSON ->
          JdbcType.isNational(type)
              ? new JdbcValues.NationalText(text(from, row))
              : text(from, row);
      case BINARY, SPATIAL -> bytes(from, row);
    };
  }

  private static boolean truth(BigDecimal number) throws UnfitException {
    if (number.signum() != 0 && number.compareTo(BigDecimal.ONE) != 0) {
      throw new UnfitException("true or false");
    }
    return number.signum() != 0;
  }

  /** Returns what stands for its value in a statement. */
  protected String placeholder(Dialect dialect) {
    return dialect.writtenPlaceholder(column().type());
  }
}
