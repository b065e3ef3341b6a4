package dev.ladle.tables.hive.metastore;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import javax.security.sasl.Sasl;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;

/** Authenticates a connection as the user whom Hadoop has logged in. */
final class KerberosTransport {
  private KerberosTransport() {}

  static TTransport open(TSocket socket, String principal, String host)
      throws IOException, TTransportException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    if (!user.hasKerberosCredentials()) {
      throw new LadleException(
          "The Hive metastore needs Kerberos, but "
              + user.getUserName()
              + " has no Kerberos login. Run kinit or give --principal and --keytab, and check that"
              + " HADOOP_CONF_DIR holds the cluster's core-site.xml.");
    }
    user.checkTGTAndReloginFromKeytab();
    String[] serviceAndHost = SecurityUtil.getServerPrincipal(principal, host).split("[/@]", -1);
    // Offering every protection, strongest first, lets the server's hadoop.rpc.protection decide.
    Map<String, String> sasl =
        Map.of(Sasl.QOP, "auth-conf,auth-int,auth", Sasl.SERVER_AUTH, "true");
    PrivilegedExceptionAction<TTransport> handshake =
        () -> {
          TTransport transport =
              new TSaslClientTransport(
                  "GSSAPI", null, serviceAndHost[0], serviceAndHost[1], sasl, null, socket);
          transport.open();
          return transport;
        };
    try {
      return user.doAs(handshake);
    } catch (UndeclaredThrowableException e) {
      throw new TTransportException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TTransportException(e);
    }
  }
}
