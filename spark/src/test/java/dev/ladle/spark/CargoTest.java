package dev.ladle.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.mysql.Login;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CargoTest {
  private static final Messages.Greeting YARN = new Messages.Greeting("a", "yarn", false);

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "127.0.0.1:3307", "[::1]", ""})
  void loopbackIsRefusedOnlyWhereExecutorsAreOtherMachines(String host) {
    Login login = login(host);
    assertThatThrownBy(() -> Cargo.checkReachable(login, YARN))
        .hasMessageContaining("real host name");
    Cargo.checkReachable(login, new Messages.Greeting("a", "yarn", true));
    Cargo.checkReachable(login, new Messages.Greeting("a", "local[2]", false));
    Cargo.checkReachable(login("db.example"), YARN);
  }

  private static Login login(String host) {
    return new Login("jdbc:mysql://" + host + "/shop", null, null, Map.of());
  }
}
