package dev.ladle.extractor.mysql.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlLoginTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://etl:hunter2@db/shop",
        "jdbc:mysql://db/shop?password=hunter2&useSSL=false",
        "jdbc:mysql://(host=db,password=hunter2)/shop"
      })
  void neverShowsThePassword(String url) {
    MySqlLogin login = new MySqlLogin(url, null, null, Map.of());
    assertThat(
            List.of(
                login.toString(),
                login.urlWithoutPassword(),
                login.redact("failed for " + url + " with hunter2")))
        .noneMatch(text -> text.contains("hunter2"));
  }

  @Test
  void eachHostOfAFailoverUrlGetsItsOwnLogin() {
    assertThat(new MySqlLogin("jdbc:mysql://a:1,b:2/shop", "etl", null, Map.of()).hosts())
        .map(MySqlLogin::address)
        .containsExactly("a:1", "b:2");
  }
}
