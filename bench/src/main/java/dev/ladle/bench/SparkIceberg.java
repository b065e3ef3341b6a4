package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Spark with Iceberg's runtime, as the peer and the independent reader of Iceberg tables. */
final class SparkIceberg {
  private SparkIceberg() {}

  /** Returns the name that Spark's statements use for the warehouse's table. */
  static String table(Warehouse warehouse) {
    return catalog(warehouse) + ".dwd_orders";
  }

  private static String catalog(Warehouse warehouse) {
    return warehouse.root().address().replaceAll("\\W", "_");
  }

  static List<String> command(List<Warehouse> warehouses, List<String> statements)
      throws IOException {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "-Dspark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"));
    for (Warehouse warehouse : warehouses) {
      String catalog = "-Dspark.sql.catalog." + catalog(warehouse);
      settings.add(catalog + "=org.apache.iceberg.spark.SparkCatalog");
      settings.add(catalog + ".type=hadoop");
      settings.add(catalog + ".warehouse=" + warehouse.root().address());
    }
    return Spark.command(List.of("spark", "iceberg"), settings, statements);
  }

  /** Has Spark copy each warehouse's table to plain Parquet, which must hold these rows. */
  static void verify(String writer, Rows expected, Warehouse... warehouses)
      throws IOException, SQLException {
    List<Output> copies = new ArrayList<>();
    List<String> statements = new ArrayList<>();
    for (Warehouse warehouse : warehouses) {
      Output copy = new Output(LocalStore.temporary(), Format.PARQUET, expected);
      copies.add(copy);
      statements.add(Spark.writing(copy, "SELECT * FROM " + table(warehouse)));
    }

    new Contender(writer, command(List.of(warehouses), statements), copies).run();
    for (Output copy : copies) {
      copy.directory().delete();
    }
  }
}
