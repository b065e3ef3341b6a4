package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * Where one of Ladle's files has the columns that a reader asks for.
 *
 * @param types those columns, with the types that they have in the file
 * @param positions -1 for a column that its table has gained since
 */
record StoredColumns(Schema types, List<Integer> positions) {
  /** With no {@code ids}, the file must have exactly these columns. */
  static StoredColumns find(MessageType file, Schema wanted, List<Integer> ids) throws IOException {
    List<Integer> found =
        file.getFields().stream()
            .filter(field -> field.getId() != null)
            .map(field -> field.getId().intValue())
            .toList();
    if (ids.isEmpty()
        ? !file.getFields().stream().map(Type::getName).toList().equals(wanted.names())
        : found.size() < file.getFieldCount()) {
      throw others();
    }
    List<Column> types = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    for (Column column : wanted.columns()) {
      int position = ids.isEmpty() ? positions.size() : found.indexOf(ids.get(positions.size()));
      positions.add(position);
      types.add(
          position < 0
              ? column
              : new Column(
                  column.name(), typeOf(file.getType(position), column.type(), !ids.isEmpty())));
    }
    return new StoredColumns(new Schema(types), positions);
  }

  private static ColumnType typeOf(Type field, ColumnType wanted, boolean mayBeNarrower)
      throws IOException {
    if (!field.isPrimitive()) {
      throw others();
    }
    if (ParquetTypes.fits(wanted, field.asPrimitiveType())) {
      return wanted;
    }
    ColumnType own = ForeignColumn.of(field.asPrimitiveType()).type();
    if (!mayBeNarrower
        || !Projection.promotes(own, wanted)
        || !ParquetTypes.fits(own, field.asPrimitiveType())) {
      throw others();
    }
    return own;
  }

  private static IOException others() {
    return new IOException("its columns are not those in the manifest");
  }
}
