package dev.ladle.testkit.servers;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.mysql.MySQLContainer;
import org.testcontainers.utility.DockerImageName;

/** MySQL in Docker. The system property {@code ladle.mysql.image} overrides the image. */
final class ContainerMySql implements MySqlServer {
  private final MySQLContainer container;

  static boolean dockerAnswers() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  ContainerMySql(String... serverOptions) {
    DockerImageName image =
        DockerImageName.parse(System.getProperty("ladle.mysql.image", "mysql:8.4"))
            .asCompatibleSubstituteFor("mysql");
    PortBinding loopback =
        new PortBinding(
            Ports.Binding.bindIp("127.0.0.1"), ExposedPort.tcp(MySQLContainer.MYSQL_PORT));
    container =
        new MySQLContainer(image)
            .withUsername("root")
            .withPassword("")
            .withCommand(
                Stream.concat(Stream.of("mysqld"), Stream.of(serverOptions)).toArray(String[]::new))
            .withCreateContainerCmdModifier(
                create -> requireNonNull(create.getHostConfig()).withPortBindings(loopback));
    container.start();
  }

  @Override
  public String host() {
    return container.getHost();
  }

  @Override
  public int port() {
    return container.getMappedPort(MySQLContainer.MYSQL_PORT);
  }

  @Override
  public void close() {
    container.stop();
  }
}
