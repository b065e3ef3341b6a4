package dev.ladle.formats;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A kind of data file, with its settings. Implementations are records, so tasks can carry them. */
public interface FileFormat {
  /**
   * How a Hive table declares the format.
   *
   * @param unreadableInNames the characters that Hive cannot read in a column's name
   * @param compressionProperty the table property that names the codec; empty if there is none
   */
  record HiveStorage(
      String storedAs,
      String serde,
      String input,
      String output,
      String unreadableInNames,
      String compressionProperty) {}

  /** Returns the name that messages use, such as "Parquet". */
  String name();

  /** Returns the option that selects it, such as {@code --as-parquetfile}. */
  String option();

  HiveStorage hiveStorage();

  /** Returns the end of a data file's name, such as {@code .parquet}. */
  String extension();

  Compression compression();

  FileFormat withCompression(Compression other);

  /** Returns the delimiters and NULL markers, if the format has any. */
  default @Nullable TextLayout textLayout() {
    return null;
  }

  /** Returns the zone in which INT96 timestamps show their source's wall clock. */
  default @Nullable String int96Zone() {
    return null;
  }

  /** Returns a format that cannot hold INT96 returns itself. */
  default FileFormat withInt96Zone(@Nullable String zone) {
    return this;
  }

  /** Returns the names of a schema that is written as Sqoop's, if the format has one. */
  default @Nullable SqoopRecord sqoopRecord() {
    return null;
  }

  /** A format without such names returns itself. */
  default FileFormat withSqoopRecord(@Nullable SqoopRecord record) {
    return this;
  }

  /** Returns the schema as a file of its own, for a format whose readers may need one. */
  default Optional<String> schemaFile(Schema schema) {
    return Optional.empty();
  }

  /**
   * True if another writer's files may have no real column names, so that a schema supplies them.
   */
  default boolean mayLackColumnNames() {
    return !storesTypes();
  }

  /** Joins files of a format that has no row groups. */
  default void concatenate(List<Location> files, OutputStream target) throws IOException {
    throw new UnsupportedOperationException(name() + " is joined by its row groups");
  }

  /** Writes whatever index readers expect beside a finished file. */
  default void writeIndex(Location file) throws IOException {}

  /** Returns the type that a column gets in these files, if {@code wanted} is asked for. */
  default ColumnType storedType(ColumnType wanted) {
    return wanted;
  }

  /** True if a file states its column types. Otherwise values are printed, and need a schema. */
  boolean storesTypes();

  /** True if readers find a column by its name. Otherwise they go by position. */
  boolean matchesColumnsByName();

  /** True if an import writes one {@code part-m-} file per reader, as scripts for Sqoop expect. */
  boolean usesSqoopFileNames();

  /**
   * Returns empty if rows can only be read from the start. Such files are joined by concatenation.
   */
  Optional<RowGroupFile.Opener> rowGroups();

  /** {@code key}, if given, lets the file record each row group's first and last key. */
  DataFileWriter create(OutputStream file, Schema schema, @Nullable Key key) throws IOException;

  /** Opens a file that Ladle wrote with this format and schema. */
  DataFileReader open(Location file, Schema schema) throws IOException;

  /** Opens another writer's file. {@code schema} is used only if the file stores no types. */
  DataFileReader openForeign(Location file, Schema schema) throws IOException;

  default boolean isSameKind(FileFormat other) {
    return name().equals(other.name());
  }

  /** Takes the other format's compression, if it is of the same kind. */
  default FileFormat withCompressionOf(FileFormat other) {
    return isSameKind(other) ? withCompression(other.compression()) : this;
  }

  /** Returns a name such as {@code part-m-00000}, for the prefix {@code part-m-}. */
  default String fileName(String prefix, int number) {
    return prefix + String.format(Locale.ROOT, "%05d", number) + extension();
  }

  /** True if a time can be stored as an instant. Otherwise it is stored as a wall clock. */
  default boolean holdsInstants() {
    return storedType(ColumnType.of(ColumnType.Kind.TIMESTAMP_UTC)).isInstant();
  }

  /** True if Hive reads a string in these files where its table declares VARCHAR or CHAR. */
  default boolean fillsVarchar() {
    return true;
  }
}
