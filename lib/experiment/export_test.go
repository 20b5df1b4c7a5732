package experiment

// For the tests outside the package.
var SmokeLab, WantError = newLab, wantError
