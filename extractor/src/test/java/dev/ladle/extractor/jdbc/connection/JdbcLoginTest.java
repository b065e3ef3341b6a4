package dev.ladle.extractor.jdbc.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.extractor.source.Connector;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcLoginTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/shop?user=a&password=s3cret&ssl=true    | db:5432 | shop
          jdbc:postgresql://db:6/shop?sslpassword=s3cret               | db:6    | shop
          jdbc:oracle:thin:scott/s3cret@//db:1521/shop                 | db:1521 | shop
          jdbc:oracle:thin:scott/s3cret@db:1521:shop                   | db:1521 | shop
          jdbc:sqlserver://db:1433;password={s3cret;x};databaseName=shop | db:1433 | shop
          jdbc:db2://db:50000/shop:user=a;password=s3cret;             | db:50000 |
          jdbc:other://a:s3cret@db:1/shop                              | db:1    | shop
          """)
  void findsTheServerAndHidesThePassword(String url, String address, String database) {
    JdbcLogin login = new JdbcLogin(url, null, null, Map.of(), Connector.NONE);
    assertThat(login.address()).isEqualTo(address);
    assertThat(login.urlWithoutPassword() + login + login.redact("Cannot open " + url))
        .doesNotContain("s3cret");
    if (database != null) {
      assertThat(login.database()).contains(database);
    }
  }
}
