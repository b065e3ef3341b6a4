package dev.ladle.formats.orc;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.formats.NestedJson;
import java.util.Arrays;
import java.util.List;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DateColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.UnionColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** Copies values between Ladle's vectors and ORC's. */
final class OrcVectors {
  private static final int BATCH_ROWS = 2048;
  private static final int BATCH_VALUES = 1 << 17;

  private OrcVectors() {}

  static VectorizedRowBatch newBatch(TypeDescription type) {
    return type.createRowBatch(
        TypeDescription.RowBatchVersion.USE_DECIMAL64,
        Math.max(16, Math.min(BATCH_ROWS, BATCH_VALUES / (type.getMaximumId() + 1))));
  }

  static void toOrc(Vector from, int start, int rows, ColumnVector into, String column) {
    System.arraycopy(from.nulls(), start, into.isNull, 0, rows);
    boolean noNulls = true;
    for (int row = 0; row < rows; row++) {
      noNulls &= !into.isNull[row];
    }
    into.noNulls = noNulls;
    long[] values = from.values();
    if (into instanceof LongColumnVector longs) {
      System.arraycopy(values, start, longs.vector, 0, rows);
      if (into instanceof DateColumnVector dates) {
        dates.changeCalendar(true, false);
      }
    } else if (into instanceof DoubleColumnVector doubles) {
      boolean single = from.type().kind() == ColumnType.Kind.FLOAT;
      for (int row = 0; row < rows; row++) {
        long bits = values[start + row];
        doubles.vector[row] =
            single ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
      }
    } else if (into instanceof BytesColumnVector bytes) {
      byte[] heap = from.heap().array();
      for (int row = 0; row < rows; row++) {
        bytes.setRef(
            row, heap, Vector.offsetOf(values[start + row]), Vector.lengthOf(values[start + row]));
      }
    } else if (into instanceof TimestampColumnVector times) {
      toOrcTimes(values, start, rows, times, column);
    } else {
      for (int row = 0; row < rows; row++) {
        if (!into.isNull[row]) {
          ((DecimalColumnVector) into)
              .vector[row].set(HiveDecimal.create(Decimals.get(from, start + row)));
        }
      }
    }
  }

  private static void toOrcTimes(
      long[] values, int start, int rows, TimestampColumnVector into, String column) {
    into.setIsUTC(true);
    into.changeCalendar(true, false);
    for (int row = 0; row < rows; row++) {
      long micros = values[start + row];
      // ORC stores these with the seconds of 1970, so every reader shows them a second late.
      if (micros < 0 && micros >= 1000 - Days.MICROS_PER_SECOND) {
        throw new LadleException(
            "Column %s holds %s, and ORC cannot hold a fraction of the last second of 1969. Correct"
                + " the value, or store the column as text.",
            column, Days.wallClock(micros));
      }
      into.time[row] = Math.floorDiv(micros, 1000);
      into.nanos[row] = (int) Math.floorMod(micros, Days.MICROS_PER_SECOND) * 1000;
    }
  }

  static void fromOrc(ColumnVector from, int rows, Vector into) {
    if (from instanceof LongColumnVector longs && from.noNulls && !from.isRepeating) {
      int first = into.extend(rows);
      System.arraycopy(longs.vector, 0, into.values(), first, rows);
      Arrays.fill(into.nulls(), first, first + rows, false);
      return;
    }
    for (int row = 0; row < rows; row++) {
      addValue(from, row, into);
    }
  }

  /** Returns a value of any type, however deeply it is nested. */
  static JsonElement toJson(ColumnVector from, int row, TypeDescription type) {
    int at = from.isRepeating ? 0 : row;
    List<TypeDescription> children = type.getChildren();
    if (!from.noNulls && from.isNull[at]) {
      return JsonNull.INSTANCE;
    }
    if (from instanceof UnionColumnVector union) {
      return toJson(union.fields[union.tags[at]], at, children.get(union.tags[at]));
    }
    if (from instanceof ListColumnVector list) {
      JsonArray elements = new JsonArray();
      for (int i = 0; i < list.lengths[at]; i++) {
        elements.add(toJson(list.child, (int) list.offsets[at] + i, children.get(0)));
      }
      return elements;
    }
    JsonObject members = new JsonObject();
    if (from instanceof MapColumnVector map) {
      for (int i = (int) map.offsets[at]; i < map.offsets[at] + map.lengths[at]; i++) {
        members.add(
            NestedJson.name(toJson(map.keys, i, children.get(0))),
            toJson(map.values, i, children.get(1)));
      }
    } else if (from instanceof StructColumnVector struct) {
      for (int i = 0; i < children.size(); i++) {
        members.add(type.getFieldNames().get(i), toJson(struct.fields[i], at, children.get(i)));
      }
    } else {
      Vector value =
          new Vector(
              OrcTypes.fromOrc(type)
                  .orElseThrow(() -> new LadleException("a column has the type %s", type)));
      addValue(from, at, value);
      return NestedJson.of(value);
    }
    return members;
  }

  private static void addValue(ColumnVector from, int row, Vector into) {
    int at = from.isRepeating ? 0 : row;
    if (!from.noNulls && from.isNull[at]) {
      into.addNull();
    } else if (from instanceof BytesColumnVector bytes) {
      into.addBytes(
          bytes.length[at] == 0 ? into.heap().array() : bytes.vector[at],
          bytes.length[at] == 0 ? 0 : bytes.start[at],
          bytes.length[at]);
    } else if (from instanceof LongColumnVector longs) {
      into.add(longs.vector[at]);
    } else if (from instanceof DoubleColumnVector doubles) {
      into.add(
          into.type().kind() == ColumnType.Kind.FLOAT
              ? Float.floatToRawIntBits((float) doubles.vector[at])
              : Double.doubleToRawLongBits(doubles.vector[at]));
    } else if (from instanceof TimestampColumnVector times) {
      into.add(
          Math.floorDiv(times.time[at], 1000) * Days.MICROS_PER_SECOND
              + Days.wholeMicros(times.nanos[at]));
    } else {
      Decimals.add(
          into, ((DecimalColumnVector) from).vector[at].getHiveDecimal().bigDecimalValue());
    }
  }
}
