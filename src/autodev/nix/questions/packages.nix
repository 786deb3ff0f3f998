# What nixpkgs knows of some attributes. Without `deep`, only their `meta` is read.
{
  attrs,
  patterns,
  systems,
  deep,
}:
nixpkgs:
let
  inherit (builtins)
    attrNames
    deepSeq
    filter
    foldl'
    head
    isAttrs
    listToAttrs
    match
    toJSON
    trace
    tryEval
    ;
  lib = nixpkgs.lib or (import "${nixpkgs}/lib");

  byName = names: f: listToAttrs (map (name: { inherit name; value = f name; }) names);
  attempt = fallback: value:
    let
      tried = tryEval (deepSeq value value);
    in
    if tried.success then tried.value else fallback;
  walk = foldl' (set: name: if isAttrs set then set.${name} or null else null);

  load = system: config: import nixpkgs { inherit system config; overlays = [ ]; };
  strict = byName systems (system: load system { });
  # An old release may not even load on a system that it lacks.
  has = system: !nixpkgs ? legacyPackages || nixpkgs.legacyPackages ? ${system};
  first = strict.${head (filter has systems ++ systems)};
  platforms = byName systems lib.systems.elaborate;

  # Lets everything through, and says on stderr what needed it. Each attribute gets its own copy of nixpkgs,
  # because a shared one would name a common dependency only once.
  lenient = system: path:
    let
      allow = kind: package: trace "autodev ${toJSON [ path kind (lib.getName package) ]}" true;
    in
    load system { allowUnfreePredicate = allow "unfree"; allowInsecurePredicate = allow "insecure"; };
  evaluates = path: pkgs: attempt null ((walk pkgs path).drvPath or null) != null;
  worksOn = system: path: has system && (evaluates path strict.${system} || evaluates path (lenient system path));

  availableOn = system: (lib.meta.availableOn or (_: _: true)) platforms.${system};
  # An attribute may be another package on each system, as `dart` is. Loading a system takes time, so it is asked only
  # about what the first would deny it: a wrong yes fails the flake's check, but a wrong no would pass unseen.
  offers = system: path:
    let
      own = walk strict.${system} path;
    in
    has system && attempt false (own ? meta && availableOn system own) && worksOn system path;

  describe = path:
    let
      package = walk first path;
      meta = package.meta or { };
      pname = lib.getName package;
      usable = system:
        if deep then worksOn system path
        else availableOn system package || offers system path;
    in
    attempt null (
      if deep && filter has systems == [ ] || package == null then null
      else if !isAttrs package || package.type or "" != "derivation" then false # a function or a set
      else {
        inherit pname;
        version = toString (lib.getVersion package);
        systems = filter usable systems;
        unfree = lib.optional (meta.unfree or false) pname;
        insecure = lib.optional (meta.knownVulnerabilities or [ ] != [ ]) pname;
        broken = meta.broken or false;
        main = toString (meta.mainProgram or "");
        description = attempt "" (toString (meta.description or ""));
      }
    );

  matching = { parent, regex }:
    let
      set = walk first parent;
      names = attempt [ ] (if isAttrs set then attrNames set else [ ]);
    in
    listToAttrs (
      map (name: { inherit name; value = describe (parent ++ [ name ]); })
        (filter (name: match regex name != null) names)
    );
in
{
  attrs = map describe attrs;
  patterns = map matching patterns;
}
