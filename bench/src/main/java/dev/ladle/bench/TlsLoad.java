package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** The whole table to Parquet over TLS, against the time it takes just to read it over TLS. */
record TlsLoad(Table table, Race race, Report report) implements Experiment {
  private static final String WORK = "Full load over TLS";
  // The server refuses plain connections meanwhile, so neither contender can do without TLS.
  private static final String REQUIRE_TLS =
      """
      SET GLOBAL tls_version = 'TLSv1.3', ssl_cert = 'server-cert.pem', ssl_key = 'server-key.pem';
      ALTER INSTANCE RELOAD TLS;
      SET GLOBAL require_secure_transport = ON
      """;
  private static final String WITHDRAW_TLS =
      """
      SET GLOBAL require_secure_transport = OFF, tls_version = '';
      ALTER INSTANCE RELOAD TLS NO ROLLBACK ON ERROR
      """;

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Output output = new Output(LocalStore.temporary(), Format.PARQUET, table.rows());
    Contender load = Ladle.importAll(table, output);
    table.server().execute("", REQUIRE_TLS);

    // This run adds the classes of TLS to the start-up cache.
    new Contender(load.name(), load.command())
        .with("one row", "--where", "id = 1")
        .clearing(output.directory())
        .run();
    List<Usage> usages = race.run(WORK, List.of(load, Drain.of(table)));
    report.atMost(WORK + ": Ladle / the drain", usages.get(0).over(usages.get(1)), 1.3);

    table.server().execute("", WITHDRAW_TLS);
    output.directory().delete();
  }
}
