project('colour', 'vala', 'c')

test('colour', executable('colour', 'colour.vala', dependencies: dependency('gtk4')))
