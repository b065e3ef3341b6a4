package dev.ladle.tables.iceberg;

import dev.ladle.tables.directory.IcebergDirectory;
import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Gathers any number of Iceberg's operations in memory, so that one commit makes them all. */
final class Draft implements TableOperations {
  private final FileIO files;
  private TableMetadata metadata;

  Draft(TableMetadata start, FileIO files) {
    this.metadata = start;
    this.files = files;
  }

  BaseTable table() {
    return new BaseTable(this, "draft", report -> {});
  }

  void change(UnaryOperator<TableMetadata.Builder> change) {
    metadata = change.apply(TableMetadata.buildFrom(metadata)).build();
  }

  void tag(String name, long snapshot) {
    change(
        next ->
            next.setRef(
                name, SnapshotRef.tagBuilder(snapshot).maxRefAgeMs(Long.MAX_VALUE).build()));
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    metadata = next;
  }

  @Override
  public FileIO io() {
    return files;
  }

  @Override
  public String metadataFileLocation(String name) {
    return metadata.location() + "/" + IcebergDirectory.METADATA + "/" + OrphanFiles.OWN + name;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(metadata.location(), metadata.properties());
  }
}
