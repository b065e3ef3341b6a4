package dev.ladle.extractor.jdbc.connection;

import java.util.Map;

/** What is known of databases by their URLs, for messages. */
final class Products {
  private Products() {}

  /** {@code jar} is the usual name of the driver's file. */
  record Product(String name, String jar) {}

  private static final Map<String, Product> BY_SCHEME =
      Map.of(
          "postgresql",
          new Product("PostgreSQL", "postgresql.jar"),
          "oracle",
          new Product("Oracle", "ojdbc11.jar"),
          "sqlserver",
          new Product("SQL Server", "mssql-jdbc.jar"),
          "jtds",
          new Product("SQL Server", "jtds.jar"),
          "db2",
          new Product("Db2", "jcc.jar"),
          "derby",
          new Product(
              "Derby", "derby.jar or derbyclient.jar, with derbyshared.jar and derbytools.jar"),
          "firebirdsql",
          new Product("Firebird", "jaybird.jar"),
          "h2",
          new Product("H2", "h2.jar"),
          "hsqldb",
          new Product("HSQLDB", "hsqldb.jar"),
          "sqlite",
          new Product("SQLite", "sqlite-jdbc.jar"));

  static Product of(String scheme) {
    return BY_SCHEME.getOrDefault(scheme, new Product(scheme, "the jar that its maker provides"));
  }
}
