package dev.ladle.tables.hive.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetastoreSiteTest {
  @TempDir Path directory;

  @Test
  void hivesOwnDirectoryComesBeforeHadoops() throws IOException {
    Map<String, String> environment = new HashMap<>();
    environment.put("HADOOP_CONF_DIR", site("hadoop", "hive.metastore.uris", "thrift://c:3"));
    assertThat(MetastoreSite.find(environment, null).uris()).hasToString("[thrift://c:3]");
    site("hive/conf", "metastore.thrift.uris", "thrift://b:2");
    environment.put("HIVE_HOME", directory.resolve("hive").toString());
    assertThat(MetastoreSite.find(environment, null).uris()).hasToString("[thrift://b:2]");
    environment.put("HIVE_CONF_DIR", site("named", "hive.metastore.uris", "thrift://a:1,\n b"));
    assertThat(MetastoreSite.find(environment, null).uris())
        .hasToString("[thrift://a:1, thrift://b:9083]");
  }

  @Test
  void givenAddressesKeepTheSitesKerberosSettingsAndTimeout() throws IOException {
    String conf =
        site(
            "conf",
            "hive.metastore.uris",
            "thrift://a:1",
            "hive.metastore.sasl.enabled",
            "true",
            "hive.metastore.kerberos.principal",
            "hive/_HOST@R",
            "hive.metastore.client.socket.timeout",
            "5m");
    assertThat(MetastoreSite.find(Map.of("HIVE_CONF_DIR", conf), "b:2"))
        .isEqualTo(
            new MetastoreSite(
                List.of(URI.create("thrift://b:2")), "hive/_HOST@R", Duration.ofMinutes(5)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "a,", "jdbc:hive2://a:10000", "thrift://a:99999", "thrift://a b", "[:]"})
  void refusesWhatIsNoAddress(String uris) {
    assertThatThrownBy(() -> MetastoreSite.find(Map.of(), uris))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("thrift://HOST:PORT");
  }

  @ParameterizedTest
  @CsvSource({
    "hive.metastore.use.SSL, true, ladle ddl",
    "hive.metastore.sasl.enabled, true, hive/_HOST@REALM",
    "hive.metastore.client.socket.timeout, soon, 600s",
    "broken, <, Cannot read"
  })
  void namesASettingThatCannotWork(String name, String value, String advice) throws IOException {
    Map<String, String> environment = Map.of("HIVE_CONF_DIR", site("conf", name, value));
    assertThatThrownBy(() -> MetastoreSite.find(environment, "a"))
        .isInstanceOf(LadleException.class)
        .hasMessageContaining(advice);
  }

  @Test
  void saysWhereItLooked() {
    assertThatThrownBy(() -> MetastoreSite.find(Map.of(), null))
        .hasMessageContainingAll("HIVE_CONF_DIR", "--hive-metastore");
  }

  private String site(String name, String... namesAndValues) throws IOException {
    StringBuilder xml = new StringBuilder("<configuration>");
    for (int i = 0; i < namesAndValues.length; i += 2) {
      xml.append(
          "<property><name>%s</name><value>%s</value></property>"
              .formatted(namesAndValues[i], namesAndValues[i + 1]));
    }
    Path conf = Files.createDirectories(directory.resolve(name));
    Files.writeString(conf.resolve("hive-site.xml"), xml + "</configuration>");
    return conf.toString();
  }
}
