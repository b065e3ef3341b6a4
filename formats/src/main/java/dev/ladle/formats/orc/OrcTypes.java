package dev.ladle.formats.orc;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.Compression;
import java.util.Locale;
import java.util.Optional;
import org.apache.orc.CompressionKind;
import org.apache.orc.TypeDescription;

/** The ORC type and codec for each of Ladle's, and back. */
final class OrcTypes {
  private OrcTypes() {}

  /** Names are in lower case, because Hive 2 finds no other. */
  static TypeDescription of(Schema schema) {
    TypeDescription struct = TypeDescription.createStruct();
    schema
        .columns()
        .forEach(
            column -> struct.addField(column.name().toLowerCase(Locale.ROOT), of(column.type())));
    return struct;
  }

  private static TypeDescription of(ColumnType type) {
    return switch (type.isText() ? ColumnType.Kind.STRING : type.kind()) {
      case BOOLEAN -> TypeDescription.createBoolean();
      case TINYINT -> TypeDescription.createByte();
      case SMALLINT -> TypeDescription.createShort();
      case INT -> TypeDescription.createInt();
      case BIGINT -> TypeDescription.createLong();
      case FLOAT -> TypeDescription.createFloat();
      case DOUBLE -> TypeDescription.createDouble();
      case DECIMAL ->
          TypeDescription.createDecimal().withScale(type.scale()).withPrecision(type.precision());
      case DATE -> TypeDescription.createDate();
      case TIMESTAMP -> TypeDescription.createTimestamp();
      case TIMESTAMP_UTC, TIMESTAMP_INT96 -> TypeDescription.createTimestampInstant();
      case STRING, TIME -> TypeDescription.createString();
      case BINARY -> TypeDescription.createBinary();
    };
  }

  /** Returns empty for a nested type. */
  static Optional<ColumnType> fromOrc(TypeDescription type) {
    return switch (type.getCategory()) {
      case BOOLEAN,
          BYTE,
          SHORT,
          INT,
          LONG,
          FLOAT,
          DOUBLE,
          DECIMAL,
          DATE,
          TIMESTAMP,
          STRING,
          VARCHAR,
          CHAR,
          BINARY ->
          Optional.of(ColumnType.parse(type.toString()));
      case TIMESTAMP_INSTANT -> Optional.of(ColumnType.of(ColumnType.Kind.TIMESTAMP_UTC));
      default -> Optional.empty();
    };
  }

  static CompressionKind codec(Compression compression) {
    return compression == Compression.DEFLATE
        ? CompressionKind.ZLIB
        : CompressionKind.valueOf(compression.name());
  }

  /** Brotli is read, and is written again as zstd. */
  static Compression fromOrc(CompressionKind codec) {
    return switch (codec) {
      case ZLIB -> Compression.DEFLATE;
      case BROTLI -> Compression.ZSTD;
      default -> Compression.valueOf(codec.name());
    };
  }
}
