# packaging/build-rpm defines product_version and slurm_release.
Name:           mpi-diag
Version:        %{product_version}
Release:        1%{?dist}
Summary:        Find out why MPI jobs fail
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cmake gcc gcc-c++ make slurm-devel pkgconfig(pmix) pkgconfig(hwloc)
BuildRequires:  pkgconfig(json-c) pkgconfig(inih) pkgconfig(libevent_core) pkgconfig(libelf)
BuildRequires:  pkgconfig(libdw) pkgconfig(libpcre2-8) pkgconfig(libfabric) pkgconfig(libsystemd)
BuildRequires:  pkgconfig(libhs) pkgconfig(zlib)

%description
Runs a job and says why it failed or hangs, finds the cause in a job's output,
tells which MPI a program uses, and checks the fabric.

%package node
Summary:        Node daemon and hooks of mpi-diag
Requires:       %{name} = %{version}-%{release}

%description node
The daemon publishes the node's topology, shares out Omni-Path contexts among
jobs and watches the fabric's health. The hooks are for Slurm's Prolog, Epilog
and HealthCheckProgram.

%package slurm%{slurm_release}
Summary:        Plugin of mpi-diag for Slurm %{slurm_release}
Requires:       %{name} = %{version}-%{release}
Recommends:     %{name}-node
Provides:       %{name}-plugin

%description slurm%{slurm_release}
With srun --mpi-diag, a job starts right or says in a few lines why not. The
plugins for several releases can be installed side by side, and the one for the
host's Slurm is loaded. The plugin does nothing until plugstack.conf lists it.

%prep
%setup -q

%build
cmake -S . -B build -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib}
cmake --build build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
install -D -m 644 conf/mpi-diag.conf %{buildroot}/etc/mpi-diag/mpi-diag.conf
packaging/set-plugin-aside %{buildroot}%{_prefix} %{buildroot}%{_libdir} %{slurm_release}
install -D -m 644 /dev/null %{buildroot}%{_libdir}/slurm/spank_mpi_diag.so
touch %{buildroot}%{_datadir}/mpi-diag/plugstack.conf

%post node
systemctl daemon-reload >/dev/null 2>&1 || :
systemctl try-restart mpi-diagd >/dev/null 2>&1 || :

%preun node
if [ "$1" = 0 ]; then systemctl disable --now mpi-diagd mpi-diag-metrics.timer >/dev/null 2>&1 || :; fi

%postun node
[ "$1" = 0 ] || exit 0
%include %{_sourcedir}/leave-hooks.sh

%post slurm%{slurm_release}
%{_prefix}/libexec/mpi-diag/select-plugin || :

%posttrans slurm%{slurm_release}
%{_prefix}/libexec/mpi-diag/select-plugin || :

%postun slurm%{slurm_release}
%{_prefix}/libexec/mpi-diag/select-plugin || :

# Such a trigger matches folders only, so it cannot name srun.
%transfiletriggerin slurm%{slurm_release} -- %{_libdir}/slurm/
%{_prefix}/libexec/mpi-diag/select-plugin || :

%files
%license COPYING
%dir /etc/mpi-diag
%config(noreplace) /etc/mpi-diag/mpi-diag.conf
%dir %{_prefix}/libexec/mpi-diag
%dir %{_datadir}/mpi-diag
%{_bindir}/mpi-diag
%{_prefix}/libexec/mpi-diag/fabric-helper
%{_prefix}/libexec/mpi-diag/stack-helper
%{_prefix}/libexec/mpi-diag/agent
%{_prefix}/libexec/mpi-diag/allow-ptrace.so
%{_prefix}/libexec/mpi-diag/probe
%{_prefix}/libexec/mpi-diag/select-plugin
%{_datadir}/mpi-diag/alerts.yml
%{_datadir}/mpi-diag/ignore-options.c
%{_datadir}/bash-completion/completions/mpi-diag
%{_datadir}/mpi-diag/findings.md
%{_datadir}/mpi-diag/mpi-diag.conf
%{_datadir}/mpi-diag/rules
%doc %{_datadir}/doc/mpi-diag
%{_mandir}/man1/*
%{_mandir}/man5/*
%{_mandir}/man8/spank_mpi_diag.8*

%files node
%{_sbindir}/mpi-diagd
%{_prefix}/lib/systemd/system/mpi-diagd.service
%{_prefix}/lib/systemd/system/mpi-diag-metrics.*
%{_prefix}/libexec/mpi-diag/epilog
%{_prefix}/libexec/mpi-diag/healthcheck
%{_prefix}/libexec/mpi-diag/prolog
%{_datadir}/mpi-diag/slurm.conf
%{_mandir}/man8/mpi-diagd.8*

%files slurm%{slurm_release}
%dir %{_libdir}/mpi-diag
%{_libdir}/mpi-diag/slurm%{slurm_release}
# The links of select-plugin. Version 0.1 had files there, which an upgrade must not remove.
%ghost %{_libdir}/slurm/spank_mpi_diag.so
%ghost %{_datadir}/mpi-diag/plugstack.conf
