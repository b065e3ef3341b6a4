package dev.ladle.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.extractor.mysql.connection.MySqlLogin;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskEncoderTest {
  private static final Messages.Greeting YARN = new Messages.Greeting("a", "yarn", false);

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "127.0.0.1:3307", "[::1]", ""})
  void loopbackIsRefusedOnlyWhereExecutorsAreOtherMachines(String host) {
    MySqlLogin login = login(host);
    assertThatThrownBy(() -> TaskEncoder.checkReachable(login, YARN))
        .hasMessageContaining("real host name");
    TaskEncoder.checkReachable(login, new Messages.Greeting("a", "yarn", true));
    TaskEncoder.checkReachable(login, new Messages.Greeting("a", "local[2]", false));
    TaskEncoder.checkReachable(login("db.example"), YARN);
  }

  private static MySqlLogin login(String host) {
    return new MySqlLogin("jdbc:mysql://" + host + "/shop", null, null, Map.of());
  }
}
