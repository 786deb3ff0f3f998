class Initials {
	static function of(name:String)
		return [for (word in name.split(" ")) word.charAt(0)].join("");

	static function main()
		if (of("Ada King") != "AK")
			throw "wrong initials";
}
