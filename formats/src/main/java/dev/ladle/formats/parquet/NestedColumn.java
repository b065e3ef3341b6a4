package dev.ladle.formats.parquet;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.JulianCalendar;
import dev.ladle.formats.NestedJson;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Reads one nested column of a row group as JSON, through parquet-java's record reader. */
final class NestedColumn {
  private final Type field;
  private final JulianCalendar calendar;
  private final RecordReader<Group> records;

  NestedColumn(
      Type field,
      MessageType file,
      PageReadStore pages,
      String createdBy,
      JulianCalendar calendar) {
    MessageType alone = new MessageType(file.getName(), field);
    this.field = field;
    this.calendar = calendar;
    records =
        new ColumnIOFactory(createdBy)
            .getColumnIO(alone, file)
            .getRecordReader(pages, new GroupRecordConverter(alone));
  }

  void addNext(Vector into) {
    NestedJson.add(member(records.read(), 0, field), into);
  }

  private JsonElement member(Group parent, int index, Type type) {
    if (!type.isRepetition(Type.Repetition.REPEATED)) {
      return parent.getFieldRepetitionCount(index) == 0
          ? JsonNull.INSTANCE
          : value(parent, index, 0, type);
    }
    JsonArray values = new JsonArray();
    for (int i = 0; i < parent.getFieldRepetitionCount(index); i++) {
      values.add(value(parent, index, i, type));
    }
    return values;
  }

  private JsonElement value(Group parent, int index, int repetition, Type type) {
    if (type.isPrimitive()) {
      ForeignColumn column = ForeignColumn.of(type.asPrimitiveType());
      Vector value = new Vector(column.type());
      column.add(
          ForeignColumn.Cell.of(parent, index, repetition, type.asPrimitiveType()),
          value,
          calendar);
      return NestedJson.of(value);
    }
    Group group = parent.getGroup(index, repetition);
    GroupType fields = type.asGroupType();
    if (fields.getFieldCount() == 1
        && fields.getType(0).isRepetition(Type.Repetition.REPEATED)
        && fields.getLogicalTypeAnnotation() != null) {
      return fields.getLogicalTypeAnnotation()
              instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation
          ? list(group, fields)
          : map(group, fields.getType(0).asGroupType());
    }
    JsonObject members = new JsonObject();
    for (int i = 0; i < fields.getFieldCount(); i++) {
      members.add(fields.getFieldName(i), member(group, i, fields.getType(i)));
    }
    return members;
  }

  /** The format's rules say when the repeated field is the element, and when it only holds one. */
  private JsonElement list(Group list, GroupType type) {
    Type repeated = type.getType(0);
    if (repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() > 1
        || repeated.getName().equals("array")
        || repeated.getName().equals(type.getName() + "_tuple")) {
      return member(list, 0, repeated);
    }
    JsonArray elements = new JsonArray();
    for (int i = 0; i < list.getFieldRepetitionCount(0); i++) {
      elements.add(member(list.getGroup(0, i), 0, repeated.asGroupType().getType(0)));
    }
    return elements;
  }

  private JsonElement map(Group map, GroupType entry) {
    JsonObject entries = new JsonObject();
    for (int i = 0; i < map.getFieldRepetitionCount(0); i++) {
      Group pair = map.getGroup(0, i);
      entries.add(
          NestedJson.name(member(pair, 0, entry.getType(0))),
          entry.getFieldCount() == 1 ? JsonNull.INSTANCE : member(pair, 1, entry.getType(1)));
    }
    return entries;
  }
}
