import java.io.File;
import java.nio.file.Files;
import java.util.Properties;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.kerby.kerberos.kerb.client.KrbClient;

/** A KDC that leaves krb5.conf, keytabs and a ticket cache in the given directory. */
public final class Kdc {
  public static void main(String[] arguments) throws Exception {
    File directory = new File(arguments[0]);
    String user = arguments[1];
    Properties settings = MiniKdc.createConf();
    settings.setProperty(MiniKdc.ORG_NAME, "LADLE");
    settings.setProperty(MiniKdc.ORG_DOMAIN, "TEST");
    settings.setProperty(MiniKdc.KDC_BIND_ADDRESS, "localhost");
    settings.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    MiniKdc kdc = new MiniKdc(settings, new File("."));
    kdc.start();
    File userKeytab = new File(directory, "user.keytab");
    kdc.createPrincipal(userKeytab, user);
    kdc.createPrincipal(
        new File(directory, "services.keytab"),
        "hdfs/localhost",
        "HTTP/localhost",
        "hive/localhost");

    KrbClient kinit = new KrbClient(kdc.getKrb5conf().getParentFile());
    kinit.init();
    kinit.storeTicket(
        kinit.requestTgt(user + "@" + kdc.getRealm(), userKeytab),
        new File(directory, "user.ccache"));

    // Last, because the test waits for it.
    Files.move(
        Files.copy(kdc.getKrb5conf().toPath(), new File(directory, "krb5.new").toPath()),
        new File(directory, "krb5.conf").toPath());
    Lifeline.await();
  }
}
