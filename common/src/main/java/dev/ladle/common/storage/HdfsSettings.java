package dev.ladle.common.storage;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.QuotaUsage;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.fs.permission.AclUtil;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.hdfs.protocol.SystemErasureCodingPolicies;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;

/** Carries what belongs to an HDFS directory over to the new one that is to take its place. */
record HdfsSettings(DistributedFileSystem hdfs, Path original, Path copy) {
  void copyAll() throws IOException {
    HdfsFileStatus wanted = (HdfsFileStatus) hdfs.getFileStatus(original);
    HdfsFileStatus actual = (HdfsFileStatus) hdfs.getFileStatus(copy);
    if (((FileStatus) wanted).isEncrypted()
        && !hdfs.getEZForPath(original).equals(hdfs.getEZForPath(copy))) {
      throw refusal(
          "is the root of an encryption zone, and Ladle stages rows beside their target, where the"
              + " zone's key would not protect them");
    }
    if (wanted.getStoragePolicy() != actual.getStoragePolicy()) {
      hdfs.setStoragePolicy(copy, hdfs.getStoragePolicy(original).getName());
    }
    ErasureCodingPolicy coding = wanted.getErasureCodingPolicy();
    if (!Objects.equals(coding, actual.getErasureCodingPolicy())) {
      hdfs.setErasureCodingPolicy(
          copy,
          requireNonNullElse(coding, SystemErasureCodingPolicies.getReplicationPolicy()).getName());
    }
    copyAttributes();
    copyAccess((FileStatus) wanted, (FileStatus) actual);
  }

  private void copyAttributes() throws IOException {
    Map<String, byte[]> attributes;
    try {
      attributes = hdfs.getXAttrs(original);
    } catch (RemoteException e) {
      if (String.valueOf(e.getMessage()).contains("dfs.namenode.xattrs.enabled")) {
        return;
      }
      throw e;
    }
    for (Map.Entry<String, byte[]> attribute : attributes.entrySet()) {
      hdfs.setXAttr(copy, attribute.getKey(), attribute.getValue());
    }
  }

  private void copyAccess(FileStatus wanted, FileStatus actual) throws IOException {
    FsPermission old = wanted.getPermission();
    // This run must be able to fill the directory, and the next to remove it.
    FsPermission permission =
        new FsPermission(
            FsAction.ALL, old.getGroupAction(), old.getOtherAction(), old.getStickyBit());
    if (actual.hasAcl()) {
      hdfs.removeAcl(copy);
    }
    if (wanted.hasAcl()) {
      hdfs.setAcl(
          copy,
          AclUtil.getAclFromPermAndEntries(permission, hdfs.getAclStatus(original).getEntries()));
    }
    if (actual.hasAcl() || !permission.equals(actual.getPermission())) {
      hdfs.setPermission(copy, permission);
    }
    try {
      if (!wanted.getGroup().equals(actual.getGroup())) {
        hdfs.setOwner(copy, null, wanted.getGroup());
      }
      if (!wanted.getOwner().equals(actual.getOwner())) {
        hdfs.setOwner(copy, wanted.getOwner(), null);
      }
    } catch (AccessControlException notPermitted) {
      // Only the superuser may give a directory away, and only a group's members may choose it.
    }
  }

  void prepareToReplace() throws IOException {
    if (hdfs.getFileStatus(original).isSnapshotEnabled()) {
      throw refusal("allows HDFS snapshots, which a directory in its place would not have");
    }
    QuotaUsage quotas = hdfs.getQuotaUsage(original);
    try {
      if (quotas.getQuota() >= 0 || quotas.getSpaceQuota() >= 0) {
        hdfs.setQuota(copy, orUnset(quotas.getQuota()), orUnset(quotas.getSpaceQuota()));
      }
      for (StorageType type : StorageType.getTypesSupportingQuota()) {
        if (quotas.getTypeQuota(type) > 0) {
          hdfs.setQuotaByStorageType(copy, type, quotas.getTypeQuota(type));
        }
      }
    } catch (AccessControlException e) {
      throw refusal(
          "has a quota, which this user may not set on the directory that would take its place");
    }
  }

  private static long orUnset(long quota) {
    return quota < 0 ? HdfsConstants.QUOTA_DONT_SET : quota;
  }

  private LadleException refusal(String cause) {
    return new LadleException(
        "%s %s. Nothing was changed. Write to a directory inside it.", original, cause);
  }
}
