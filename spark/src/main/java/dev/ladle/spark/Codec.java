package dev.ladle.spark;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchCodec;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Turns any tree of records, collections and batches into bytes, so no task need know of Spark. */
final class Codec {
  /** Exchanges what is bound to one process, such as a connection, for a record, or back again. */
  interface Exchange {
    Object apply(Object value) throws IOException;
  }

  private record Fields(Class<?> type, List<@Nullable Object> values) implements Serializable {}

  private record Rows(Schema schema, String packed) {}

  private Codec() {}

  static byte[] encode(Object root, Exchange leaving) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(new GZIPOutputStream(bytes)) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object value) throws IOException {
            return flatten(leaving.apply(value));
          }
        }) {
      out.writeObject(root);
    } catch (NotSerializableException e) {
      throw new IllegalStateException(
          "a task holds a " + e.getMessage() + ", which cannot travel", e);
    }
    return bytes.toByteArray();
  }

  static Object decode(byte[] bytes, Exchange arriving) throws IOException {
    try (ObjectInputStream in =
        new ObjectInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes))) {
          {
            enableResolveObject(true);
          }

          @Override
          protected Object resolveObject(Object value) throws IOException {
            return value instanceof Fields fields ? arriving.apply(rebuild(fields)) : value;
          }
        }) {
      return in.readObject();
    } catch (ClassNotFoundException e) {
      throw otherBuild(e);
    }
  }

  private static Object flatten(Object value) throws IOException {
    if (value instanceof Serializable) {
      return value;
    }
    if (value instanceof Batch batch) {
      return flatten(
          new Rows(
              batch.schema(),
              Base64.getEncoder().encodeToString(BatchCodec.encode(batch, 0, batch.size()))));
    }

    if (value instanceof List<?> list) {
      return new ArrayList<>(list);
    }
    if (value instanceof Set<?> set) {
      return new LinkedHashSet<>(set);
    }
    return value instanceof Record ? fieldsOf(value) : value;
  }

  private static Fields fieldsOf(Object record) {
    List<@Nullable Object> values = new ArrayList<>();
    try {
      for (RecordComponent component : record.getClass().getRecordComponents()) {
        Method accessor = component.getAccessor();
        accessor.setAccessible(true);
        values.add(accessor.invoke(record));
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
    return new Fields(record.getClass(), values);
  }

  private static Object rebuild(Fields fields) throws IOException {
    Object record;
    try {
      Constructor<?> canonical =
          fields.type.getDeclaredConstructor(
              Stream.of(fields.type.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new));
      canonical.setAccessible(true);
      record = canonical.newInstance(fields.values.toArray());
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw otherBuild(e);
    }
    if (record instanceof Rows rows) {
      Batch batch = new Batch(rows.schema);
      BatchCodec.decode(Base64.getDecoder().decode(rows.packed), batch);
      return batch;
    }
    return record;
  }

  private static LadleException otherBuild(Exception cause) {
    return new LadleException(
        "ladle-spark.jar cannot read this Ladle's tasks ("
            + cause
            + "). Use the jar of the same version.",
        cause);
  }
}
