package dev.ladle.cli.options;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.iceberg.GlueCatalog;
import dev.ladle.tables.iceberg.IcebergCatalog;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.tables.iceberg.RestCatalog;
import dev.ladle.tables.iceberg.ServedCatalog;
import dev.ladle.tables.registry.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the options say of a table in a REST catalog or in Glue. Its copy's directory keeps this
 * where the table lies elsewhere.
 *
 * @param url null for Glue
 * @param properties the path of the file that holds the login
 */
public record CatalogAccess(@Nullable String url, List<String> name, @Nullable String properties) {
  IcebergCatalog open(boolean managed, Storage storage) {
    ServedCatalog.Request request =
        new ServedCatalog.Request(
            properties == null
                ? Map.of()
                : PropertiesFile.read(Path.of(properties), "--iceberg-properties"),
            name,
            managed,
            new Gson().toJson(this),
            storage);
    return url == null ? new GlueCatalog(request) : new RestCatalog(url, request);
  }

  /**
   * Opens a copy by its directory alone. It is read through its catalog if it lies where that
   * chose.
   */
  public static Table.Opener opener(Storage storage) {
    return directory -> {
      Table table = Tables.open(directory);
      String access =
          table.format() == TableFormat.ICEBERG
              ? IcebergTable.catalogAccess(directory).orElse(null)
              : null;
      try {
        return access == null
            ? table
            : new IcebergTable(
                directory, new Gson().fromJson(access, CatalogAccess.class).open(false, storage));
      } catch (LadleException | JsonParseException unusable) {
        // Reading that table then asks for its catalog, and the warehouse's others stay readable.
        return table;
      }
    };
  }
}
