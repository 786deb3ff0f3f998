# The dev shell's `services` command. Written by autodev, format 1; it needs only nixpkgs.
#
#   services up|down|status [SERVER...]
#
# flake.nix says which servers there are and what they hold. Their programs come from the shell's
# PATH, their data lies in .services/, and they listen on loopback only.
{
  lib,
  mongosh ? "mongosh",
  runtimeShell,
  writeTextFile,
  servers,
}:
let
  # For each kind of server, the variable that moves its port, and these functions of bash:
  #   release  prints the release line that the server's data is tied to, if it is tied to one
  #   init     fills the data folder, once
  #   start    starts the server, and leaves it running
  #   answers  succeeds once it takes clients
  #   fill     creates the users and databases, and is safe to repeat
  #   stop     asks it to end
  kinds = {
    postgresql.portVariable = "PGPORT";
    postgresql.functions = ''
      unset $(compgen -v PG)
      export PGHOST=127.0.0.1 PGPORT=$port PGUSER=postgres PGDATABASE=postgres
      export PGOPTIONS=--client-min-messages=warning
      # The first locale that works here: in it, two bytes of UTF-8 are one character.
      letter=$'\xc3\xa9'
      for locale in C.UTF-8 en_US.UTF-8 C; do
        export LC_ALL=$locale 2>/dev/null
        ((''${#letter} == 1)) && break
      done
      release() { postgres --version | sed -E 's/[^0-9]*([0-9]+).*/\1/'; }
      stored() { cat "$data/PG_VERSION"; }
      init() { unprivileged initdb -D "$1" -U postgres -A trust -E UTF8 --no-sync; }
      start() {
        unprivileged pg_ctl start -D "$data" -l "$log" -o "-c listen_addresses=127.0.0.1,::1 \
          -c unix_socket_directories= -c shared_preload_libraries=$(IFS=,; echo "''${preload[*]}")" &&
          remember "$(head -n 1 "$data/postmaster.pid")"
      }
      answers() { pg_isready; }
      sql() { PGDATABASE=''${3:-postgres} psql -X -q -v ON_ERROR_STOP=1 -v "name=$1" <<<"$2"; }
      fill() {
        local each extension me=$(id -un 2>/dev/null || echo postgres)
        for each in "''${users[@]}" "$me"; do
          sql "$each" "SELECT format('CREATE ROLE %I SUPERUSER LOGIN', :'name')
            WHERE to_regrole(quote_ident(:'name')) IS NULL \gexec"
        done
        for each in "''${databases[@]}" "''${users[@]}" "$me"; do
          sql "$each" "SELECT format('CREATE DATABASE %I', :'name')
            WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = :'name'::name) \gexec"
        done
        for each in "''${databases[@]:-postgres}"; do
          for extension in "''${extensions[@]}"; do
            sql "$extension" 'CREATE EXTENSION IF NOT EXISTS :"name" CASCADE' "$each"
          done
        done
      }
      stop() { unprivileged pg_ctl stop -D "$data" -m fast; }
    '';

    mysql.portVariable = "MYSQL_TCP_PORT";
    mysql.functions = ''
      unset MYSQL_HOST MYSQL_PWD
      socket=''${SERVICES_SOCKETS:-$state}/mysql.sock
      options=(--no-defaults --datadir="$data" --user="$(id -un)")
      family=$(type -P mariadbd >/dev/null && echo mariadb || echo mysql)
      program=''${family}d
      client() { "$1" --no-defaults --socket="$socket" --user=services "''${@:2}"; }
      admin() { client "$([[ $family == mysql ]] && echo mysqladmin || echo mariadb-admin)" "$@"; }
      release() { "$program" --version | sed -E 's/.* Ver ([0-9]+\.[0-9]+).*/\1/'; }
      init() {
        if [[ $family == mysql ]]; then
          mysqld "''${options[@]}" --datadir="$1" --initialize-insecure
        else
          # This script splits a path at its spaces, so it is given a link that has none.
          local link=$(mktemp -d)
          mkdir "$1" && ln -s "$1" "$link/data"
          (cd "$link" && mariadb-install-db --no-defaults --datadir="$link/data/" --skip-test-db \
            --skip-name-resolve --auth-root-authentication-method=normal)
          rm -r "$link"
        fi
      }
      start() {
        # The project may give root a password, so this command has an account of its own.
        printf '%s;\n' "CREATE USER IF NOT EXISTS services@localhost" \
          "GRANT ALL ON *.* TO services@localhost WITH GRANT OPTION" >"$state/mysql.sql"
        detach "$program" "''${options[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$socket" \
          --init-file="$state/mysql.sql" --character-set-server=utf8mb4 --loose-mysqlx=OFF
      }
      answers() { admin status; }
      quoted() { local text=''${2//"$1"/"$1$1"}; printf %s "$1$text$1"; }
      fill() {
        local each host account
        {
          echo "SET sql_mode = 'NO_BACKSLASH_ESCAPES';"
          for each in "''${databases[@]}"; do echo "CREATE DATABASE IF NOT EXISTS $(quoted '`' "$each");"; done
          for each in "''${!users[@]}"; do
            for host in localhost 127.0.0.1; do
              account="$(quoted "'" "''${users[each]}")@'$host'"
              echo "CREATE USER IF NOT EXISTS $account; GRANT ALL ON *.* TO $account WITH GRANT OPTION;"
              echo "ALTER USER $account IDENTIFIED BY $(quoted "'" "''${passwords[each]}");"
            done
          done
        } | client "$family"
      }
      stop() { admin shutdown; }
    '';

    redis.portVariable = "REDIS_PORT";
    redis.functions = ''
      program=$name-server
      unset REDISCLI_AUTH VALKEYCLI_AUTH
      [[ -z ''${passwords[0]} ]] || export REDISCLI_AUTH=''${passwords[0]}
      start() {
        detach "$program" --bind 127.0.0.1 -::1 --port "$port" --dir "$data" --requirepass "''${passwords[0]}"
      }
      answers() { "$name-cli" -p "$port" info server | grep "^process_id:$(pid)[^0-9]"; }
      fill() {
        local each secret
        for each in "''${!users[@]}"; do
          secret=''${passwords[each]:+>''${passwords[each]}}
          "$name-cli" -p "$port" acl setuser "''${users[each]}" on "''${secret:-nopass}" allkeys allchannels allcommands
        done
      }
    '';

    valkey = kinds.redis;

    mongodb.portVariable = "MONGODB_PORT";
    mongodb.functions = ''
      program=mongod
      release() { mongod --version | sed -En 's/^db version v([0-9]+)\..*/\1/p'; }
      start() { detach mongod --dbpath "$data" --bind_ip 127.0.0.1 --port "$port" --nounixsocket; }
    ''
    # The server asks for no password, but refuses a client that offers a wrong one. Only users need its client.
    + lib.optionalString ((servers.mongodb.users or [ ]) != [ ]) ''
      fill() {
        mkdir -p "$state/mongosh/.mongodb/mongosh"
        echo '{"enableTelemetry": false}' >"$state/mongosh/.mongodb/mongosh/config"
        HOME=$state/mongosh ${mongosh}/bin/mongosh --quiet --norc --port "$port" --eval ${lib.escapeShellArg ''
          const { users, databases = [] } = ${builtins.toJSON servers.mongodb};
          for (const each of ["admin", ...databases].map((name) => db.getSiblingDB(name)))
            for (const { name, password } of users.filter((user) => user.password))
              if (each.getUser(name)) each.changeUserPassword(name, password);
              else each.createUser({ user: name, pwd: password, roles: [{ role: "root", db: "admin" }] });
        ''}
      }
    '';

    memcached.portVariable = "MEMCACHED_PORT";
    memcached.functions = ''
      start() { detach memcached -l 127.0.0.1 -p "$port" -U 0 -u "$(id -un)"; }
    '';

    rabbitmq.portVariable = "RABBITMQ_NODE_PORT";
    rabbitmq.functions = ''
      program=rabbitmq-server
      # Erlang takes two more ports. With a port mapper of its own, it meets no other node.
      more=$((port < 45000 ? port + 20000 : port - 20000))
      unset $(compgen -v RABBITMQ_)
      export HOME=$data ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT=$((more + 1)) RABBITMQ_DIST_PORT=$more \
        RABBITMQ_NODENAME=rabbit@localhost RABBITMQ_NODE_IP_ADDRESS=127.0.0.1 RABBITMQ_NODE_PORT=$port \
        RABBITMQ_MNESIA_BASE=$data RABBITMQ_LOG_BASE=$data RABBITMQ_LOGS=- RABBITMQ_PID_FILE=$data/pid \
        RABBITMQ_CONFIG_FILE=$data/rabbitmq RABBITMQ_CONF_ENV_FILE=$data/rabbitmq-env.conf \
        RABBITMQ_ENABLED_PLUGINS_FILE=$data/enabled_plugins ERL_CRASH_DUMP_SECONDS=0 \
        ERL_FLAGS="-kernel inet_dist_use_interface {127,0,0,1}"
      release() { rabbitmqctl version 2>/dev/null | sed -En 's/^([0-9]+)\..*/\1/p'; }
      start() { detach rabbitmq-server; }
      answers() { listening && rabbitmqctl await_startup; }
      fill() {
        local each host
        for host in "''${databases[@]}"; do rabbitmqctl add_vhost -- "$host"; done
        for each in "''${!users[@]}"; do
          rabbitmqctl change_password -- "''${users[each]}" "''${passwords[each]}" ||
            rabbitmqctl add_user -- "''${users[each]}" "''${passwords[each]}"
        done
        for each in "''${users[@]:-guest}"; do
          for host in / "''${databases[@]}"; do rabbitmqctl set_permissions -p "$host" -- "$each" '.*' '.*' '.*'; done
        done
      }
      # The port mapper has no other way to be ended: `k` is its protocol's request for that.
      stop() { rabbitmqctl shutdown && printf '\0\1k' >"/dev/tcp/127.0.0.1/$ERL_EPMD_PORT"; }
    '';

    ollama.portVariable = "OLLAMA_PORT";
    ollama.functions = ''
      export OLLAMA_HOST=127.0.0.1:$port OLLAMA_MODELS=''${OLLAMA_MODELS:-$data}
      start() { detach ollama serve; }
      answers() { listening && ollama list; }
    '';
  };

  array = name: values: "${name}=(${lib.escapeShellArgs values})";
  describe = name: server: ''
    describe_${name}() {
      usual=${toString server.port} variable=${kinds.${name}.portVariable}
      ${array "users" (map (user: user.name) (server.users or [ ]))}
      ${array "passwords" (map (user: user.password or "") (server.users or [ ]))}
      ${array "databases" (server.databases or [ ])}
      ${array "extensions" (server.extensions or [ ])}
      ${array "preload" (server.preload or [ ])}
      ${array "defaults" (lib.mapAttrsToList (key: value: "${key}=${value}") (server.env or { }))}
    }
    functions_${name}() {
    ${kinds.${name}.functions}
    }
  '';
  names = builtins.attrNames servers;
in
writeTextFile {
  name = lib.concatStringsSep "-" ([ "services" ] ++ names);
  destination = "/bin/services";
  executable = true;
  text = ''
    #!${runtimeShell}
    ${array "known" names}
    ${lib.concatStrings (lib.mapAttrsToList describe servers)}
    fail() { echo "services: $*" >&2; exit "''${code:-1}"; }
    failed() { tail -n 15 "$log" >&2; fail "$name $1. Its log is $log."; }
    listening() { (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; }

    # A process is known by its id and the time of its start, since ids are used again.
    began() {
      if [[ -d /proc/self ]]; then
        awk '{ sub(/.*\) /, "") } $1 != "Z" { print $20 }' "/proc/$1/stat" 2>/dev/null
      else
        LC_ALL=C TZ=UTC /bin/ps -o lstart= -p "$1" | tr -d ' '
      fi
    }
    remember() { echo "$1 $port $(began "$1")" >"$record"; }
    pid() { cut -d ' ' -f 1 "$record"; }
    running() {
      local id at time
      [[ -f $record ]] && read -r id at time <"$record" && [[ $time && $time == "$(began "$id")" ]]
    }
    # In a process group of its own, so that Ctrl-C and the terminal's end leave it alone.
    detach() { (set -m; nohup "$@" </dev/null >>"$log" 2>&1 & remember $!); }
    # PostgreSQL refuses to run as root. In a user namespace it is nobody, and root's files are its own.
    unprivileged() {
      if ((EUID)); then "$@"; else PATH=$PATH:/usr/bin unshare --map-user=65534 --map-group=65534 "$@"; fi
    }

    release() { :; }
    stored() { cat "$state/$name.release"; }
    init() { mkdir "$1"; }
    answers() { listening; }
    fill() { :; }
    stop() { kill "$(pid)"; }

    # Refuses whatever would stop the server with a less clear message, or harm its data.
    check() {
      type -P "$program" >/dev/null || fail "$program is not on PATH. Put it in the shell's packages."
      ! listening || code=3 fail "$name cannot start: another program has port $port." \
        "Stop that one, or enter the shell with another port in $variable."
      (($(printf %s "$socket" | wc -c) < 104)) || fail "$name cannot start: $socket is too long for a socket." \
        "Enter the shell with a shorter folder in SERVICES_SOCKETS."
      [[ $name != postgresql ]] || unprivileged true 2>/dev/null ||
        fail "postgresql does not run as root, and unshare cannot hide root here. Use another user."
      local has=$(release) had=$([[ -d $data ]] && stored 2>/dev/null)
      [[ -z $had || $had == "$has" ]] || fail "$data holds data of $name $had, and the shell has $has." \
        "Nothing was changed. Go back to $had and dump it, or move the folder away to start empty."
      [[ -z $has ]] || echo "$has" >"$state/$name.release"
    }
    # Everything goes to the log, and the first command that fails ends it.
    logged() { (set -e; "''${@:2}") </dev/null >>"$log" 2>&1; (($? == 0)) || failed "$1"; }
    first() { rm -rf "$data.new"; init "$data.new"; mv "$data.new" "$data"; }

    # The user's own URLs for this server, in a variable or a dotenv file, get their accounts and databases too.
    adopt() {
      local line url="=[\"']?(''${name/postgresql/postgres}|''${name/mysql/mariadb})[a-z0-9+]*://([[:alnum:]_-]+)(:([^@%]*))?"
      url+="@(localhost|127\.0\.0\.1)(:([0-9]+))?/([[:alnum:]_-]+)"
      while read -r line; do
        [[ $line != \#* && $line =~ $url && ''${BASH_REMATCH[7]:-$usual} == "$port" ]] || continue
        users+=("''${BASH_REMATCH[2]}") passwords+=("''${BASH_REMATCH[4]}") databases+=("''${BASH_REMATCH[8]}")
      done < <(grep -hs = "''${dotenv[@]}"; echo "=$DATABASE_URL")
    }

    up() {
      mkdir -p "$state" ''${socket:+"''${socket%/*}"} && echo '*' >"$state/.gitignore" || fail "cannot write to $state."
      if ! running; then
        check
        [[ -d $data ]] || logged "could not make its data folder" first
        logged "did not start" start
      fi
      SECONDS=0
      until answers &>/dev/null; do
        running || failed "ended as it started"
        ((SECONDS < 120)) || failed "gives no answer after two minutes"
        sleep 0.1
      done
      [[ $name != postgresql && $name != mysql ]] || adopt
      logged "runs, but could not be given its users and databases" fill
      status
    }
    down() {
      if running; then
        stop &>>"$log" || kill "$(pid)"
        SECONDS=0
        # A process counts as ended while its last threads still hold the port.
        while running || listening; do
          ((SECONDS < 120)) || failed "still runs after two minutes, as process $(pid)"
          sleep 0.1
        done
      fi
      rm -f "$record"
      echo "$name is stopped"
    }
    status() {
      running || { echo "$name is stopped"; return 1; }
      echo "$name is running on 127.0.0.1:$port"
    }

    # Prints the defaults for clients, for the hook. A variable that is set stays as it is, and so does one
    # that a dotenv file sets, as the programs that load those let the environment win.
    env() {
      local each key value
      for each in "''${defaults[@]}" ''${socket:+"MYSQL_UNIX_PORT=$socket"}; do
        key=''${each%%=*} value=''${each#*=}
        [[ $value == "$usual" ]] && value=$port || value=''${value/127.0.0.1:$usual/127.0.0.1:$port}
        value=''${value/localhost:$usual/localhost:$port}
        grep -qsE "^ *(export +)?$key *=" "''${dotenv[@]}" ||
          printf '[ -n "''${%s+set}" ] || export %s=%q\n' "$key" "$key" "$value"
      done
    }

    action=$1
    [[ $action =~ ^(up|down|status|env)$ ]] || { echo "usage: services up|down|status [''${known[*]}]" >&2; exit 2; }
    shift
    (($#)) || set -- "''${known[@]}"
    for name; do
      declare -F "describe_$name" >/dev/null || fail "flake.nix has no server $name. It has: ''${known[*]}."
    done
    root=''${SERVICES_ROOT:-$PWD} result=0 code=
    dotenv=("$root"/.env{,.dev,.development,.test,.testing}{,.local})
    state=''${SERVICES_DATA:-$root/.services}
    [[ $state == /* ]] || state=$root/$state
    for name; do
      (
        "describe_$name"
        data=$state/$name log=$state/$name.log record=$state/$name.pid port=''${!variable:-$usual} socket=
        program=''${name/postgresql/postgres}
        [[ $port =~ ^[1-9][0-9]{0,4}$ ]] && ((port < 65536)) || fail "$variable must be a port's number, not $port."
        [[ $action == env ]] || ! running || read -r _ port _ <"$record"
        "functions_$name"
        # A server must not hold on to a pipe of whoever called this.
        "$action" 3>&-
      )
      result=$(($? | result))
    done
    exit $result
  '';
}
